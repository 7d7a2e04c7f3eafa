// spirv-check FILE: runs the SPIR-V form of kernel.cl on the first OpenCL device, and checks every result.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 4096, MAX_MODULE_BYTES = 1 << 20 };

static void check(cl_int status, const char* doing) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "error: OpenCL could not %s (status %d)\n", doing, status);
        exit(1);
    }
}

static cl_int input(int index) { return 1000 - index; }

int main(int argc, char** argv) {
    static char module[MAX_MODULE_BYTES];
    FILE* file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file) {
        fputs("error: name a SPIR-V file that can be read\n", stderr);
        return 2;
    }
    const size_t size = fread(module, 1, sizeof module, file);
    fclose(file);

    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "make a context");
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    check(status, "make a queue");
    cl_program program = clCreateProgramWithIL(context, module, size, &status);
    check(status, "read the SPIR-V");
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "build the program");
    cl_kernel kernel = clCreateKernel(program, "square_and_add_index", &status);
    check(status, "find the kernel");

    cl_int values[COUNT];
    const size_t count = COUNT;
    for (int index = 0; index < COUNT; ++index) values[index] = input(index);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &status);
    check(status, "make a buffer");
    check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), "pass the buffer");
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL), "start the kernel");
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL), "read the results");
    for (int index = 0; index < COUNT; ++index) {
        const cl_int expected = input(index) * input(index) + index;
        if (values[index] != expected) {
            fprintf(stderr, "error: result %d is %d, not %d\n", index, values[index], expected);
            return 1;
        }
    }
    printf("all %d results of a SPIR-V kernel are right\n", COUNT);
}
