"""The hook when it saves files, and `seatbelt undo`."""

import shutil

from .harness import Bench


def saving(bench: Bench) -> None:
    source = bench.project / "src/main.py"
    source.write_text("x = 1\n" * 1365)
    edit = bench.tool("Edit", {"file_path": str(source), "old_string": "1", "new_string": "2"})
    fresh = bench.tool("Write", {"file_path": str(bench.project / "new.py"), "content": "x"})
    bench.compare({"shell calls": bench.hook, "Write of a new file": lambda _: fresh,
                   "Edit of an 8 KB file": lambda _: edit})

    for count in (1_000, 10_000, 50_000):
        for n in range(count):
            file = bench.project / f"notes/part{n // 100}/note{n}.md"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(b"x" * 4096)
        job = bench.hook("rm -rf notes")
        milliseconds, memory = bench.milliseconds(job), bench.measure(job)[0]
        shutil.rmtree(bench.project / "notes")
        undone = bench.milliseconds(([bench.seatbelt, "undo", "--yes"], b""), runs=1)
        back = sum(1 for _ in bench.project.glob("notes/*/*"))
        print(f"  rm -rf of {count:6} files of 4 KB {milliseconds:8.1f} ms {memory:5.1f} MB;"
              f" undo {undone:8.1f} ms, {back} are back")

    (bench.project / "large.bin").write_bytes(b"x" * (200 << 20))
    job = bench.hook("rm large.bin")
    print(f"  rm of 200 MB {bench.milliseconds(job, runs=3):27.1f} ms {bench.measure(job)[0]:5.1f} MB")
