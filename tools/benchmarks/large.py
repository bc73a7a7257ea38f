"""The hook on large inputs, real scripts, long conversations and large repositories."""

import json
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from .harness import ROOT, Bench, Job


def repeat(piece: str, size: int) -> str:
    """About `size` bytes of the piece, with {n} counting up."""
    return "".join(piece.replace("{n}", str(n)) for n in range(size // (len(piece) + 1)))


def nest(opening: str, middle: str, closing: str, size: int) -> str:
    depth = size // (len(opening) + len(closing))
    return opening * depth + middle + closing * depth


def verdict_in(reply: str) -> str:
    return str(json.loads(reply)["hookSpecificOutput"]["permissionDecision"]) if reply else "pass"


def shapes(bench: Bench) -> None:
    def shell(make: Callable[[int], str]) -> Callable[[int], Job]:
        return lambda size: bench.hook(make(size), f"shape{size}")

    line = "The quick brown fox {n} jumps over the lazy dog.\n"
    jobs = {
        "Write": lambda size: bench.tool("Write", {"file_path": "notes.txt", "content": repeat(line, size)}),
        "here-document": shell(lambda size: f"cat > notes.txt <<'E'\n{repeat(line, size)}E"),
        "expanding here-document": shell(lambda size: f"cat > notes <<E\n{repeat('$HOME ' + line, size)}E"),
        "list": shell(lambda size: repeat("echo step{n}; ", size)),
        "and-list": shell(lambda size: repeat("touch build/f{n} && ", size) + "true"),
        "assignments": shell(lambda size: repeat("export V{n}=x; ", size)),
        "pipeline": shell(lambda size: repeat("grep -v word{n} | ", size) + "cat"),
        "arguments": shell(lambda size: "wc -l " + repeat("src/file{n}.py ", size)),
        "options": shell(lambda size: "curl http://localhost/ " + repeat("-H h{n}:v ", size)),
        "nested substitutions": shell(lambda size: nest("echo $(", "true", ")", size)),
        "nested groups": shell(lambda size: nest("{ ", "true", "; }", size)),
        "python": shell(lambda size: f"python3 - <<'E'\n{repeat('print(open({n}.0))' + chr(10), size)}E"),
    }
    print(f"  {'':26}" + "".join(f"{size:>22}" for size in ("10 KB", "100 KB", "1 MB")) + "  verdict at 1 MB")
    for name, job in jobs.items():
        row, output = "", ""
        for size in (10_000, 100_000, 1_000_000):
            megabytes, output = bench.measure(job(size))
            row += f"{bench.milliseconds(job(size), 3):9.1f} ms {megabytes:6.1f} MB"
        print(f"  {name:26}{row}  {verdict_in(output)}", flush=True)


def scripts(bench: Bench) -> None:
    """Debian's copy of libltdl's sources, as a project. Its scripts are judged and parsed, never run."""
    subprocess.run([ROOT / "tools/install-packages", "libtool", "libltdl-dev"], check=True)
    shutil.copytree("/usr/share/libtool", bench.project, dirs_exist_ok=True)
    bench.git("add", ".")
    bench.git("commit", "-qm", "Add libltdl")
    bash = shutil.which("bash") or "/bin/bash"
    print(f"  {'':26}{'size':>9}{'bash -n':>12}{'hook':>12}")
    for name in ("configure", "build-aux/ltmain.sh", "build-aux/config.guess", "build-aux/config.sub",
                 "build-aux/install-sh"):
        job = bench.hook(f"bash {name}", name)
        parsing, judging = bench.milliseconds(([bash, "-n", name], b""), 15), bench.milliseconds(job, 15)
        megabytes, output = bench.measure(job)
        print(f"  {name:26}{(bench.project / name).stat().st_size // 1000:6} KB{parsing:9.1f} ms"
              f"{judging:9.1f} ms{judging / parsing:7.1f}x{megabytes:7.1f} MB  {verdict_in(output)}")


def long_conversation(bench: Bench) -> None:
    Path("notes").mkdir()
    for n in range(10_000):
        bench.seconds(bench.hook(bench.commands[n % len(bench.commands)], "long"))
        writes = [f"echo x > notes/{n}.md", f"curl -o /tmp/page{n}.html https://example.com/"]
        bench.seconds(bench.hook(writes[n % 20 == 0] if n % 2 == 0 else "git status", "writing"))
        if n % 2 == 0:
            Path(f"notes/{n}.md").touch()
    bench.compare({"early in a conversation": lambda command: bench.hook(command, "short"),
                   "after 10,000 calls": lambda command: bench.hook(command, "long"),
                   "and 5,000 new files": lambda command: bench.hook(command, "writing")})


def large_repository(bench: Bench) -> None:
    for n in range(2_000):
        folder = bench.project / f"packages/p{n // 40}/m{n}"
        folder.mkdir(parents=True)
        for file in range(100):
            (folder / f"f{file}.txt").touch()
    bench.git("add", ".")
    bench.git("commit", "-qm", "Add 200,000 files")
    (bench.project / "build").mkdir()
    (bench.project / "build/out").touch()
    bench.compare({"hook, 200,000 files": bench.hook})
    for command in ("grep -rn needle .", "rg needle", "rm -rf build", "rm -rf packages/p7",
                    "rm -rf packages", "find . -name '*.tmp' -delete", "find . -name '*.pyc' -delete"):
        job = bench.hook(command, command)
        print(f"  {command:36}{bench.milliseconds(job):8.1f} ms  {verdict_in(bench.measure(job)[1])}")
