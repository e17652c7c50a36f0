"""What an installer would choose on each platform. Nothing is installed."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[1] / "pyproject.toml"
# The resolver needs the user's own index settings and cache, which tests are otherwise sealed from.
UNSEALED = dict(os.environ)

PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
COMPILED = {"faiss-cpu", "onnxruntime"}
# For each platform and Python, the packages that docs/reference/setup.md says have no wheel.
NO_WHEEL = {
    "x86_64-manylinux_2_28": {"3.15": {"onnxruntime"}},
    "aarch64-manylinux_2_28": {"3.15": {"onnxruntime"}},
    "aarch64-apple-darwin": {"3.15": {"onnxruntime"}},
    "x86_64-apple-darwin": {"3.14": {"onnxruntime"}, "3.15": {"onnxruntime"}},
    "x86_64-pc-windows-msvc": {"3.15": COMPILED},
    "aarch64-pc-windows-msvc": {"3.11": {"pyyaml"}, "3.15": COMPILED},
}

pytestmark = pytest.mark.full


def resolve(platform, python):
    """Source archives are allowed, as they are to pip, which prefers a new one to an old wheel."""
    target = ["--python-platform", platform, "--python-version", python]
    done = subprocess.run(
        [sys.executable, "-m", "uv", "pip", "compile", "--format=pylock.toml", *target, PROJECT],
        env=UNSEALED | {"MACOSX_DEPLOYMENT_TARGET": "14.0", "UV_PYTHON": sys.executable},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return tomllib.loads(done.stdout)["packages"]


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("platform", NO_WHEEL)
def test_the_dependencies_resolve_to_wheels(platform, python):
    packages = resolve(platform, python)
    wanted = COMPILED | {package["name"] for package in packages}
    with_wheels = {package["name"] for package in packages if package.get("wheels")}
    assert wanted - with_wheels == NO_WHEEL[platform].get(python, set())
