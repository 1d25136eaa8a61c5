"""The real WebGPU provider on Chromium's software Vulkan driver."""

import os
from glob import glob

import pytest


def software_gpu():
    """The environment in which a new process uses it. Skips the test where it is missing."""
    pytest.importorskip("onnxruntime_ep_webgpu", reason="needs the gpu extra")
    if not (drivers := glob("/usr/lib*/chromium*/vk_swiftshader_icd.json")):
        pytest.skip("needs Chromium's SwiftShader")
    return {
        "TAGKIN_DEVICE": "gpu",
        "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER": "1",
        "VK_ICD_FILENAMES": drivers[0],
        "LD_LIBRARY_PATH": os.path.dirname(drivers[0]),  # its loader, as the system may have none
    }
