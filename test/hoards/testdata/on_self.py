"""Tests that leave a buffer on their instance, unless FOLLOW is set."""
import os

import pytest

import device


class TestFilter:
    def teardown_method(self):
        if "FOLLOW" in os.environ:
            del self.image

    @pytest.mark.parametrize("case", range(20))
    def test_apply(self, case):
        self.image = device.upload()
