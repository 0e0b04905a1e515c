"""Importing this skips a test module where the `compare` extra is missing, except in CI."""

import os
from importlib.util import find_spec

import pytest

if not (find_spec("gensim") or os.environ.get("CI")):
    pytest.skip("needs the compare extra", allow_module_level=True)

SLOW = pytest.mark.slow
