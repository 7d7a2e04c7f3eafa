"""Runs at the start of every Python in a build step, and chooses its patches.

This folder is on the PYTHONPATH of the user's setup.py. The prefix keeps its modules from hiding the project's.
"""

import dcuforge_image_site
import dcuforge_listings
from dcuforge_imports import patch_after_import

# They change only how torch translates and compiles an extension, so any program may have them.
COMPILE_PATCHES = {
    "torch.utils.cpp_extension": "dcuforge_pool",
    "torch.utils.hipify.hipify_python": "dcuforge_hipify",
}

# They mislead a program about its machine, so only a build's steps may have them.
BUILD_PRETENCES = {
    "torch": "dcuforge_card",
    "torch.utils.cpp_extension": "dcuforge_cuda_home",
    "setuptools.dist": "dcuforge_setup_requires",
    "urllib.request": "dcuforge_no_downloads",
}

patch_after_import(COMPILE_PATCHES, BUILD_PRETENCES)
# A pretence too, but `os` is loaded already.
dcuforge_listings.install()
dcuforge_image_site.run()
