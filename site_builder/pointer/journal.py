"""A recording in progress. Each answer is on disk at once, so a kill loses at most one."""

import os
from collections.abc import Sequence
from pathlib import Path

from site_builder.errors import InputError
from site_builder.runs.folder import ABOUT_FILE, CASES_FILE, run_files
from site_builder.runs.model import About, Case, Run
from site_builder.storage import compact_json, parse_record, sha256, write_whole

JOURNAL_FILE = "unfinished.jsonl"
"""A line that identifies the recording, and then a case a line."""


class Journal:
    def __init__(self, folder: Path, about: About, cases: Sequence[Case]) -> None:
        refuse_unusable(folder)
        self._folder, self._about, self._cases = folder, about, cases
        self._path = folder / JOURNAL_FILE
        identity = compact_json(
            {"recording": sha256(compact_json([about, cases]).encode())}
        ).encode()
        # What follows the last line break is a line that a kill cut short.
        lines = self._path.read_bytes().split(b"\n")[:-1] if self._path.exists() else [identity]
        if lines[:1] != [identity]:
            raise InputError(
                f"{folder} holds an unfinished recording of other cases, or with another model or "
                "settings. Repeat its command to finish it, or choose another --out."
            )
        saved = (
            parse_record(Case, line, f"{self._path}, line {n}")
            for n, line in enumerate(lines[1:], start=2)
        )
        self.recorded = {case.id: case for case in saved}
        write_whole(self._path, b"".join(line + b"\n" for line in lines))

    def add(self, case: Case) -> None:
        with self._path.open("ab") as file:
            file.write(f"{case.model_dump_json(exclude_defaults=True)}\n".encode())
            file.flush()
            os.fsync(file.fileno())
        self.recorded[case.id] = case

    def finish(self) -> Run:
        run = Run(self._about, tuple(self.recorded[case.id] for case in self._cases))
        files = run_files(run)
        for name in (CASES_FILE, ABOUT_FILE):  # The second marks the run as finished.
            write_whole(self._folder / name, files[name])
        self._path.unlink()
        return run


def refuse_unusable(folder: Path) -> None:
    if (folder / ABOUT_FILE).exists():
        raise InputError(
            f"{folder} holds a finished run, which is never overwritten. Choose another --out."
        )
    if (
        folder.exists()
        and not (folder / JOURNAL_FILE).exists()
        and any(not p.name.endswith(".partial") for p in folder.iterdir())
    ):
        raise InputError(f"{folder} is not empty. Give --out a new or empty folder.")
