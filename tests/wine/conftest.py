import os

import pytest

from support.windows import Windows


@pytest.fixture
def windows(tmp_path):
    if "CUDA_PROVISION_TEST_WINE" not in os.environ:
        pytest.skip("run scripts/test-wine")
    return Windows(tmp_path)
