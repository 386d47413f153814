"""Other people's packages, from conda-forge and from Debian. They are unpacked into a folder, which needs no root."""
from __future__ import annotations

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Package:
    name: str
    origin: str  # its version, and where its source is
    files: list[Path]
    licences: dict[str, Path]  # by the name that each gets


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def from_conda(folder: Path, *wanted: str) -> None:
    """The packages' licences and unaltered files are only in the cache, so they are linked from there."""
    subprocess.run(["micromamba", "create", "-y", "-q", "-p", folder, "-c", "conda-forge", *wanted], check=True)
    (folder / "unpacked").mkdir()
    for record in (json.loads(path.read_text()) for path in (folder / "conda-meta").glob("*.json")):
        copy = ["-a", record["extracted_package_dir"], folder / "unpacked" / record["name"]]
        if subprocess.run(["cp", "--link", *copy], stderr=subprocess.DEVNULL).returncode:
            subprocess.run(["cp", "-T", *copy], check=True)


def conda_packages(folder: Path) -> list[Package]:
    packages = []
    for root in (folder / "unpacked").iterdir():
        index = json.loads((root / "info/index.json").read_text())
        recipe = "".join(path.read_text() for name in ("rendered_recipe.yaml", "meta.yaml")
                         for path in root.glob(f"info/recipe/{name}"))
        source = re.search(r"\burl:[\s-]*(\w+://\S+)", recipe)
        origin = f"{index['version']}, conda-forge's build {index['build']}, whose package holds its recipe"
        packages.append(Package(
            root.name, origin + (f". Source: {source[1]}" if source else ""),
            [*root.glob("lib/*"), *root.glob("include/*")],
            {str(path.relative_to(root / "info/licenses")): path
             for path in root.glob("info/licenses/**/*") if path.is_file()}))
    return packages


def from_debian(folder: Path, architecture: str, *wanted: str) -> None:
    """With all that they depend on, in `folder`/root. apt keeps its state in the folder too."""
    for part in ("lists/partial", "archives/partial"):
        (folder / part).mkdir(parents=True)
    (folder / "status").touch()
    settings = {"Dir::State": folder, "Dir::State::status": folder / "status", "Dir::Cache": folder,
                "APT::Architecture": architecture, "APT::Architectures": architecture, "APT::Sandbox::User": "root",
                "Acquire::Languages": "none", "Debug::NoLocking": "true"}
    apt = ["apt-get", "-qq", "-y", *(f"-o{name}={value}" for name, value in settings.items())]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "install", "--download-only", "--no-install-recommends", *wanted], check=True)
    root, index = folder / "root", {}
    for archive in (folder / "archives").glob("*.deb"):
        name, source, version = output_of("dpkg-deb", "--show", "--showformat",
                                          "${Package} ${source:Package} ${source:Version}", archive).split()
        index[name] = source, version, output_of("dpkg-deb", "--vextract", archive, root).splitlines()
    for link in root.rglob("*"):
        if link.is_symlink() and (target := os.readlink(link)).startswith("/"):
            link.unlink()
            link.symlink_to(os.path.relpath(root / target[1:], link.parent))
    (folder / "index.json").write_text(json.dumps(index))


def debian_packages(folder: Path) -> list[Package]:
    packages = []
    for name, (source, version, files) in json.loads((folder / "index.json").read_text()).items():
        terms = folder / "root/usr/share/doc" / name / "copyright"
        text = terms.read_text("latin-1") if terms.exists() else ""
        cited = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", text)
        packages.append(Package(
            source, f"{version}, Debian's build. Source: apt-get source {source}={version}",
            [folder / "root" / file for file in files],
            {path.name: path for path in (terms, *map(Path, cited)) if path.is_file()}))
    return packages
