"""A build backend (PEP 517) that puts the package and libloopgp.so in a wheel, with no other package's help.

It builds the library in build/ at the top of the checkout, unless $LOOPGP_LIBRARY names one.
"""
import base64
import hashlib
import os
import re
import shutil
import subprocess
import sysconfig
import tomllib
import zipfile
from pathlib import Path
from typing import NoReturn

HERE = Path(__file__).resolve().parents[1]
CHECKOUT = HERE.parent


class UnsupportedOperation(Exception):
    """PEP 517's way to say that there is no source archive."""


def version() -> str:
    found = re.search(r"project\(loopgp VERSION (\S+)", (CHECKOUT / "CMakeLists.txt").read_text())
    assert found, "CMakeLists.txt names no version"
    return found[1]


def library() -> Path:
    if named := os.environ.get("LOOPGP_LIBRARY"):
        return Path(named)
    if not shutil.which("make"):
        raise SystemExit("loopgp: building the library needs make; or name a built one in $LOOPGP_LIBRARY")
    if subprocess.run(["make", "-C", CHECKOUT, "PACKAGES=no"]).returncode:
        raise SystemExit(f"loopgp: the library did not build; `make` in {CHECKOUT} installs what it needs")
    return CHECKOUT / "build/libloopgp.so"


def metadata() -> str:
    project = tomllib.loads((HERE / "pyproject.toml").read_text())["project"]
    return (f"Metadata-Version: 2.1\nName: loopgp\nVersion: {version()}\nSummary: {project['description']}\n"
            f"License: MIT\nRequires-Python: {project['requires-python']}\n")


def record_line(name: str, contents: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(contents)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None,
                metadata_directory: object = None) -> str:
    tag = "py3-none-" + re.sub(r"\W", "_", sysconfig.get_platform())
    info = f"loopgp-{version()}.dist-info"
    sources = [*sorted((HERE / "loopgp").glob("*.py")), HERE / "loopgp/py.typed"]
    files = {f"loopgp/{path.name}": path.read_bytes() for path in sources}
    files["loopgp/libloopgp.so"] = library().read_bytes()
    files[f"{info}/LICENSE"] = (CHECKOUT / "LICENSE").read_bytes()
    files[f"{info}/METADATA"] = metadata().encode()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    record = "".join(record_line(name, contents) for name, contents in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    wheel = Path(wheel_directory, f"loopgp-{version()}-{tag}.whl")
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, contents in files.items():
            entry = zipfile.ZipInfo(name)  # undated, so that equal builds give equal wheels
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, contents, zipfile.ZIP_DEFLATED)
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> NoReturn:
    raise UnsupportedOperation("the package is built from the whole checkout; make a wheel")
