"""Archives as bytes, from names and their contents."""
import io
import subprocess
import tarfile
import tempfile
import zipfile
from pathlib import Path


class Link(str):
    """In place of contents, for a tar."""
    type = tarfile.SYMTYPE


class HardLink(Link):
    type = tarfile.LNKTYPE


def through(*command):
    return lambda data: subprocess.run(command, input=data, capture_output=True, check=True).stdout


def tar_of(files):
    result = io.BytesIO()
    with tarfile.open(fileobj=result, mode="w") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            if isinstance(data, Link):
                entry.type, entry.linkname, data = data.type, data, b""
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return result.getvalue()


def zip_of(files):
    result = io.BytesIO()
    with zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return result.getvalue()


def bsdtar_of(files, *options):
    """For what Python cannot write."""
    with tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(data)
        subprocess.run(["bsdtar", *options, "-cf", "result", *files], cwd=folder, check=True)
        return Path(folder, "result").read_bytes()


def seven_zip_of(files):
    return bsdtar_of(files, "--format=7zip")


def encrypted_zip_of(files):
    return bsdtar_of(files, "--format=zip", "--options=zip:encryption=zipcrypt", "--passphrase=secret")


def flipped(data, at):
    changed = bytearray(data)
    changed[at] ^= 1
    return bytes(changed)
