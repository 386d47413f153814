"""Each package, installed outside the checkout and used by someone who is not root."""
import base64
import csv
import functools
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest

from support import manual, python_package, stand_in
from support.command import BUILD, ROOT, STAGED

TOOLCHAIN = Path(os.environ.get("CUDBG_CORE_TOOLS", BUILD / "packages-work")).resolve() / "for-x86_64/conda"
NOBODY = 65534
AS_USER = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"] if os.geteuid() == 0 else []
SCRIPT = """import cudbg_core, ssl, zlib
with cudbg_core.open("app.core") as core:
    print(core.report["verdict"], core.evaluate("row"), cudbg_core.triage("app.core")["cores"])
"""


@functools.cache
def programs_for_glibc_2_28():
    folder, old = stand_in.FOLDER / "glibc-2.28", {"compiler": TOOLCHAIN / "bin/x86_64-conda-linux-gnu-gcc"}
    driver = stand_in.compile_host(
        folder / "libcuda.so.1", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1,-Bsymbolic",
        *(stand_in.SOURCES / name for name in ("driver.c", "dump.c", "runtime_tables.c")), **old)
    return driver, stand_in.compile_host(folder / "trainer", stand_in.SOURCES / "trainer.c", driver,
                                         "-Wl,-rpath,$ORIGIN", "-ldl", **old)


class Home:
    """A user's folder, with the packages, a core, and a program that faults."""

    def __init__(self, path):
        self.path, self.user = path, AS_USER
        for pattern in ("*x86_64*", "*amd64.deb"):
            for package in (BUILD / "packages").glob(pattern):
                shutil.copy(package, path)
        shutil.copy(STAGED / "bad_address-debug.core", path / "app.core")
        shutil.copy(stand_in.template("fault"), path / "template")
        for program in programs_for_glibc_2_28():
            shutil.copy(program, path)
        (path / "gpu.py").write_text(python_package.gpu_module(path / "libcuda.so.1"))
        (path / "test_model.py").write_text("import gpu\ndef test_bad():\n    gpu.launch()\n    gpu.wait()\n")
        (path / "train.py").write_text("import gpu\ngpu.launch()\ngpu.wait()\n")
        self.hand_over()

    def hand_over(self):
        if AS_USER:
            subprocess.run(["chown", "-hR", f"{NOBODY}:{NOBODY}", self.path], check=True)

    def run(self, *command, status=0, **more):
        environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": str(self.path), "STAND_IN_KERNEL": "fault",
                       "STAND_IN_CORE": str(self.path / "template"), **more}
        result = subprocess.run([*self.user, *command], cwd=self.path, env=environment, text=True, errors="replace",
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert result.returncode == status, result.stdout[-6000:]
        return result.stdout

    def on_glibc_2_28(self):
        """Words that run a command on a system which has nothing else."""
        root = self.path / "old"
        if not root.exists():
            shutil.copytree(TOOLCHAIN / "x86_64-conda-linux-gnu/sysroot/lib64", root, symlinks=True,
                            ignore=shutil.ignore_patterns("*.a", "*.o", "gconv"))
            assert (root / "libc-2.28.so").exists()
        return ["bwrap", "--ro-bind", root, "/lib64", "--tmpfs", "/tmp", "--bind", self.path, self.path,
                "--proc", "/proc", "--dev", "/dev"]

    def one(self, pattern):
        [path] = self.path.glob(pattern)
        return path

    def check_command(self, *command, has_collector=True):
        assert "row = 123456789" in self.run(*command, "inspect", "app.core")
        assert not has_collector or "Built without" not in self.run(*command, "--version")
        shutil.rmtree(self.path / "cores", ignore_errors=True)
        assert "warning" not in self.run(*command, "run", "-o", "cores", "--", "./trainer", "train", status=134)
        # That line takes the recorder, libunwind and libdw.
        report = self.run(*command, "inspect", self.one("cores/*"))
        assert f"launched from trainer.c:{stand_in.line_of('launch')}" in report

    def check_python(self, *python, **more):
        assert self.run(*python, "-c", SCRIPT, **more) == "fault 123456789 1\n"
        assert "cell_at" in self.run(*python, "-m", "cudbg_core", "bt", "app.core", **more)

    def check_pytest(self, *command, **more):
        output = self.run(*command, "--cudbg-core", "dumps", "test_model.py", status=134, **more)
        assert "\ntest_model.py::test_bad\n  fault: " in output


@pytest.fixture
def home():
    with tempfile.TemporaryDirectory() as folder:
        yield Home(Path(folder))


@pytest.fixture
def tarball(home):
    home.run("sh", "-c", manual.example("tar -xf").command)
    return home.one("cudbg-core-*-x86_64")


def test_the_tarball_runs_from_any_folder(home, tarball):
    home.check_command(tarball / "bin/cudbg-core")
    moved = tarball.rename(home.path / "my tools")
    home.check_command(moved / "bin/cudbg-core")
    home.check_command(*home.on_glibc_2_28(), moved / "bin/cudbg-core")
    home.check_python("python3", PYTHONPATH=f"{moved}/lib/python3/dist-packages")
    home.check_pytest("pytest-3", PYTHONPATH=f"{moved}/lib/python3/dist-packages")


def test_the_users_libraries_do_not_replace_ours(home, tarball):
    (home.path / "lib").mkdir()
    for library in (tarball / "libexec/cudbg-core/bundled").iterdir():
        (home.path / "lib" / library.name.replace("-cudbg", "")).write_text("not a library")
    home.check_command("env", f"LD_LIBRARY_PATH={home.path}/lib", tarball / "bin/cudbg-core")


def test_wrapped_cores_need_nothing_more(home, tarball):
    for pack in ("gzip <", "xz <", "zstd <", "lz4 <", "bzip2 <", "bsdtar --format zip -cf -",
                 "bsdtar --format 7zip -cf -"):
        home.run("sh", "-c", f"{pack} app.core >wrapped")
        assert "cell_at" in home.run(*home.on_glibc_2_28(), tarball / "bin/cudbg-core", "inspect", "wrapped"), pack


def test_a_program_links_the_tarballs_library(home, tarball):
    shutil.copy(ROOT / "samples/read_core.c", home.path / "program.c")
    home.run("sh", "-c", manual.example("cc program.c").command, PKG_CONFIG_PATH=f"{tarball}/lib/pkgconfig")
    assert "cell_at" in home.run("./a.out", "app.core", LD_LIBRARY_PATH=f"{tarball}/lib")


def test_what_is_bundled(tarball):
    licences = tarball / "share/doc/cudbg-core/licenses"
    names = {path.name for path in licences.iterdir() if path.is_dir() and any(path.iterdir())}
    assert names >= {"elfutils", "libdwarf", "libiconv", "libarchive", "libiberty", "libunwind", "json-c", "libedit",
                     "ncurses", "openssl", "uthash", "xxhash", "zstd", "lz4-c", "libzlib", "liblzma", "bzip2"}
    assert names == set(re.findall(r"(?m)^(\S+) .*Source: \S", (licences / "README").read_text()))
    for lgpl in ("libelf", "libdw", "libdwarf", "libiconv"):
        assert list(tarball.glob(f"libexec/cudbg-core/bundled/{lgpl}[-.]*"))
    files = [path for path in tarball.rglob("*") if path.is_file()]
    assert not [path for path in files if path.name == "cudadebugger.h"]
    assert not [path for path in files for place in (TOOLCHAIN.parent, BUILD) if bytes(place) in path.read_bytes()]


def test_the_wheel_on_glibc_2_28_and_the_oldest_python(home):
    subprocess.run(["micromamba", "create", "-y", "-q", "--always-copy", "-p", home.path / "conda", "-c", "conda-forge",
                    "python=3.9", "pip"], check=True)
    home.hand_over()
    old = home.on_glibc_2_28()
    home.run(*old, "conda/bin/python", "-m", "pip", "install", "--no-index", home.one("*.whl"))
    home.check_command(*old, "conda/bin/cudbg-core")
    home.check_python(*old, "conda/bin/python")
    home.run(*old, "conda/bin/python", "-m", "pip", "uninstall", "-y", "cudbg-core")
    assert not [path for path in (home.path / "conda").rglob("*cudbg*") if path.is_file()]


def test_the_wheel_in_a_virtual_environment_that_is_moved(home):
    home.run("python3", "-m", "venv", "--system-site-packages", "--without-pip", "first")
    home.run("sh", "-c", manual.example("pip install cudbg_core").command.replace("pip", "first/bin/python -m pip"))
    (home.path / "first").rename(home.path / "second")
    home.check_command("second/bin/cudbg-core")
    home.check_command(*home.on_glibc_2_28(), "second/bin/cudbg-core")
    home.check_python("second/bin/python")
    assert "called from train.py:2" in home.run(
        "second/bin/cudbg-core", "run", "-o", "cores", "--", "second/bin/python", "train.py", status=134)
    home.check_pytest("second/bin/python", "-m", "pytest")


@pytest.mark.parametrize("option, prefix", [("--user", ".local"), ("--target=folder", "folder")])
def test_the_wheel_elsewhere(home, option, prefix):
    home.run("python3", "-m", "pip", "install", "--no-index", "--break-system-packages", option, home.one("*.whl"))
    home.check_command(f"{prefix}/bin/cudbg-core")
    home.check_python("python3", PYTHONPATH="folder")


def test_the_wheels_record():
    with zipfile.ZipFile(*BUILD.glob("packages/*-py3-none-manylinux_2_28_x86_64.whl")) as wheel:
        rows = list(csv.reader(wheel.read(wheel.namelist()[-1]).decode().splitlines()))
        assert [row[0] for row in rows] == wheel.namelist() and "cudbg_core/py.typed" in wheel.namelist()
        for name, digest, _ in rows[:-1]:
            assert base64.urlsafe_b64decode(digest[len("sha256="):] + "=") == hashlib.sha256(wheel.read(name)).digest()
        assert any(name.endswith(".dist-info/licenses/elfutils/GPL-3") for name in wheel.namelist())


def test_the_deb(home):
    """It is installed into layers over the system's folders, which only these commands see."""
    layers = "".join(f"mkdir -p layers{top}/upper layers{top}/work; mount -t overlay none {top} -o "
                     f"lowerdir={top},upperdir=$PWD/layers{top}/upper,workdir=$PWD/layers{top}/work; "
                     for top in ("/usr", "/etc", "/var"))
    as_root = ["unshare", "--mount", "sh", "-ec", layers + 'exec "$@"', "sh"]
    home.user = as_root
    home.run("sh", "-c", manual.example("sudo apt-get install ./").command.replace("sudo ", "") + " -y")
    assert "libcudbg-core.so.0" in home.run("ldconfig", "-p")
    home.check_python("python3")
    home.user = as_root + AS_USER
    home.check_command("cudbg-core")
    home.check_pytest("pytest-3")
    assert "--source-dir" in home.run("man", "cudbg-core")
    home.user = as_root
    home.run("dpkg", "--purge", "cudbg-core")
    assert not list((home.path / "layers/usr/upper").rglob("*cudbg*"))


def test_pip_install_from_git(home):
    subprocess.run(["git", "clone", "-q", "--bare", "--no-hardlinks", ROOT, home.path / "project.git"], check=True)
    home.hand_over()
    home.run("python3", "-m", "venv", "--system-site-packages", "--without-pip", "venv")
    command = manual.example("pip install git+").command.replace("URL", f"file://{home.path}/project.git")
    home.run("sh", "-c", f"venv/bin/python -m {command}", CFLAGS="-O0", CONFIG_SHELL="/bin/sh")
    home.check_command("venv/bin/cudbg-core", has_collector=False)
    home.check_python("venv/bin/python")
