"""The programs that tests run. One that is missing fails the test that needs it; nothing is skipped."""
import os
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LOOPGP = os.path.abspath(os.environ.get("LOOPGP", ROOT / "build" / "loopgp"))
CLANG = "clang-19"
COMPILERS = ("gcc", CLANG)

# Where scripts/provide-libomp unpacks LLVM's OpenMP library if the system has another version of it.
UNPACKED_LIBOMP = Path(LOOPGP).parent / "libomp"
if UNPACKED_LIBOMP.is_dir():
    for variable in ("LIBRARY_PATH", "LD_LIBRARY_PATH"):
        os.environ[variable] = os.pathsep.join(filter(None, [str(UNPACKED_LIBOMP), os.environ.get(variable)]))
    os.environ["CCC_OVERRIDE_OPTIONS"] = f"#^-idirafter{UNPACKED_LIBOMP}"  # omp.h, for clang and not for gcc


def require(*names):
    """Fails unless all of these programs are installed. Returns the path of the first."""
    missing = [name for name in names if not shutil.which(name)]
    if missing:
        raise AssertionError(f"not installed: {', '.join(missing)}; scripts/packages.txt lists the packages")
    return shutil.which(names[0])


def archer():
    """The library without which ThreadSanitizer takes every parallel region for a race."""
    installed = Path(require(CLANG)).resolve().parents[1] / "lib"
    library = (UNPACKED_LIBOMP if UNPACKED_LIBOMP.is_dir() else installed) / "libarcher.so"
    if not library.exists():
        raise AssertionError(f"not installed: {library}; `make test` provides it")
    return library
