"""The commands that people run: on policies, and on the audit log."""

from .harness import Bench, policy_of


def row(bench: Bench, label: str, words: list[str], runs: int) -> float:
    job = ([bench.seatbelt, *words], b"")
    milliseconds = bench.milliseconds(job, runs)
    print(f"  {label:36}{milliseconds:10.1f} ms {bench.measure(job)[0]:7.1f} MB", flush=True)
    return milliseconds


def authoring(bench: Bench) -> None:
    for rules in (200, 10_000):
        (bench.project / ".seatbelt").write_text(policy_of(rules))
        for words in (["lint"], ["test"], ["fmt", "--check"]):
            row(bench, f"{words[0]}, {rules:,} rules", words, 3)


def audit(bench: Bench) -> None:
    for number, command in enumerate(bench.commands):
        bench.seconds(bench.hook(command, f"conversation {number // 50}"))
    log = next((bench.home / ".local/state/seatbelt").rglob("*.jsonl"))
    lines = log.read_bytes()
    for copies in (1, 100):
        log.write_bytes(lines * copies)
        entries = len(bench.commands) * copies
        row(bench, f"log, {entries:,} entries", ["log"], 3)
        row(bench, f"report, {entries:,} entries", ["report", "--output", str(bench.home / "report.html")], 1)
        milliseconds = row(bench, f"replay, {entries:,} entries", ["replay"], 1)
        print(f"  {'':36}{entries / milliseconds * 1e3:10,.0f} calls a second")
