"""The build backend (PEP 517) for `pip install` from the source. Its wheel uses this machine's libraries."""
from __future__ import annotations

import platform
import shutil
import subprocess
import tempfile
from pathlib import Path

import project
import wheel_file


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    with tempfile.TemporaryDirectory() as work:
        (project.copy_source(Path(work, wheel_file.NAME)) / "PKG-INFO").write_text(wheel_file.METADATA)
        return Path(shutil.make_archive(f"{sdist_directory}/{wheel_file.NAME}", "gztar", work, wheel_file.NAME)).name


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    with tempfile.TemporaryDirectory() as work:
        source = project.copy_source(Path(work, "source"))
        try:
            if not (source / "configure").exists():
                subprocess.run(["autoreconf", "--install"], cwd=source, check=True)
            tree = project.install(source, Path(work, "build"), Path(work, "stage"), "--disable-dependency-tracking")
        except (subprocess.CalledProcessError, FileNotFoundError) as error:
            raise SystemExit(f"cudbg-core could not be compiled: {error}\nIt needs a C compiler, make, autoconf, "
                             "automake, libtool, and the libraries that configure names.") from None
        return wheel_file.write(tree, f"linux_{platform.machine()}", Path(wheel_directory)).name
