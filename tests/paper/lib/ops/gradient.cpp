#include <Python.h>
#include <THC/THC.h>

extern THCState* state;

void difference(const float* a, const float* b, float* out, int count, cudaStream_t stream);

// The mean of (guess - y) * x.
static PyObject* gradient(PyObject*, PyObject* args) {
  long guess, y, x, out, count;
  if (!PyArg_ParseTuple(args, "lllll", &guess, &y, &x, &out, &count)) return nullptr;
  AT_CHECK(THCCeilDiv(count, 1024L) == 1, "one block must do");
  float* errors = (float*)THCudaMalloc(state, count * sizeof(float));
  difference((float*)guess, (float*)y, errors, count, THCState_getCurrentStream(state));
  THCudaCheck(cudaGetLastError());
  THCudaBlas_Sgemm(state, 't', 'n', 1, 1, count, 1.0f / count, errors, count, (float*)x, count, 0,
                   (float*)out, 1);
  THCudaFree(state, errors);
  Py_RETURN_NONE;
}

static PyMethodDef methods[] = {{"gradient", gradient, METH_VARARGS, nullptr}, {}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "old_gradient", nullptr, -1, methods};
PyMODINIT_FUNC PyInit_old_gradient() { return PyModule_Create(&module); }
