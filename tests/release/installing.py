"""Builds of git mem, each in an environment of its own, and the people who use them."""

import io
import json
import subprocess
import sysconfig
import tarfile
import venv
import zipfile
from pathlib import Path

import psutil
import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.sandbox import Repo
from tests.waiting import wait_until

ROOT = Path(__file__).parents[2]


def released_wheel(commit, folder):
    archive = subprocess.run(["git", "-C", ROOT, "archive", commit], capture_output=True)
    if archive.returncode:
        pytest.fail(
            f"The upgrade tests build the release {commit} from this repository's history, which "
            "does not have it. In a shallow clone, run `git fetch --unshallow`. "
            f"Git said: {archive.stderr.decode().strip()}",
            pytrace=False,
        )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder / "source", filter="data")
    return build_wheel(folder / "source", folder)


def build_wheel(source, folder):
    (wheel,) = WheelBuilder(str(source)).build(directory=str(folder), versions=["standard"])
    return Path(wheel)


class Installation:
    """A virtual environment with one build of git mem. It borrows its libraries from this one."""

    def __init__(self, folder, wheel):
        venv.create(folder, symlinks=True)
        self.programs = folder / "bin"
        self.packages = next(folder.glob("lib/*/site-packages"))
        (self.packages / "pip").symlink_to(Path(sysconfig.get_path("purelib"), "pip"))
        self.install(wheel)

    def install(self, wheel):
        # pip must see itself, but not the git mem of the environment that lends the libraries.
        borrowed = self.packages / "libraries.pth"
        borrowed.unlink(missing_ok=True)
        pip = [self.programs / "python", "-m", "pip", "-q", "install"]
        offline = ["--no-index", "--no-deps", "--no-compile", "--disable-pip-version-check"]
        subprocess.run([*pip, *offline, "--force-reinstall", wheel], check=True)
        borrowed.write_text(sysconfig.get_path("purelib"))
        self._check_that_it_runs(wheel)

    def _check_that_it_runs(self, wheel):
        """Builds may share a version number, so it is the files that are compared."""
        ask = [self.programs / "python", "-P", "-c", "import git_mem; print(git_mem.__file__)"]
        package = Path(subprocess.check_output(ask, text=True).strip()).parent
        assert package == self.packages / "git_mem"
        installed = {
            file.relative_to(self.packages).as_posix(): file.read_bytes()
            for file in package.rglob("*")
            if file.is_file() and file.suffix != ".pyc"
        }
        with zipfile.ZipFile(wheel) as archive:
            names = [name for name in archive.namelist() if name.startswith("git_mem/")]
            assert installed == {name: archive.read(name) for name in names}

    def wait_for_workers(self):
        wait_until(lambda: not self._is_running())

    def _is_running(self):
        commands = (process.info["cmdline"] for process in psutil.process_iter(["cmdline"]))
        return any(command and Path(command[0]).parent == self.programs for command in commands)


class Checkout(Repo):
    """One person's worktree. Every command is a process of that person's installation.

    Repo's `init`, `worktree`, `feature` and `clone` would use the code under test instead.
    """

    def __init__(self, path, installation, environment):
        super().__init__(path)
        self.installation = installation
        self.home = Path(environment["HOME"])
        self.store = Path(environment["GIT_MEM_HOME"])
        self.environment = environment

    def run(self, *command, env=None, **options):
        path = {"PATH": f"{self.installation.programs}:{self.environment['PATH']}"}
        return super().run(*command, env=self.environment | path | (env or {}), **options)

    def mem(self, *arguments, **options):
        return self.git("mem", *arguments, **options)

    def json(self, *arguments, **options):
        return json.loads(self.mem(*arguments, "--json", **options))

    def refusal(self, *arguments, **options):
        done = self.run("git", "mem", *arguments, check=False, **options)
        assert done.returncode in (1, 2), done.stdout
        return done.stderr

    def exported(self):
        """The whole store, by uid."""
        records = map(json.loads, self.mem("export", "--all-projects").splitlines())
        return {record["uid"]: record for record in records}
