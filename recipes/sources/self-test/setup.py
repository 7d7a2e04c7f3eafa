from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

extension = CUDAExtension(
    "dcuforge_self_test", ["sums.cu"], extra_compile_args={"cxx": [], "nvcc": ["--threads", "2"]}
)
setup(
    name="dcuforge-self-test",
    version="1",
    ext_modules=[extension],
    cmdclass={"build_ext": BuildExtension},
)
