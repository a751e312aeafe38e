"""A study's folder: `protocol.json`, sealed first, and `results/`, written once."""

import json
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Generic, Literal

from site_builder.errors import DamagedError, InputError
from site_builder.resources import ROOT
from site_builder.storage import (
    Record,
    Sha256,
    compact_json,
    parse_record,
    read_record,
    read_saved,
    sha256,
    staged_folder,
    write_json,
)
from site_builder.studies.study import ParametersT, Study, expect_same

PROTOCOL_FILE = "protocol.json"
RECEIPT_FILE = "receipt.json"


class Protocol(Record):
    format: Literal[1] = 1
    study: str
    parameters: dict[str, Any]
    inputs: dict[str, Sha256]
    source_revision: str
    seal: str = ""

    def digest(self) -> str:
        return sha256(json.dumps(self.model_dump(exclude={"seal"}), sort_keys=True).encode())


class Receipt(Record):
    """Ties finished results to the protocol and the source that made them."""

    seal: Sha256
    source_revision: str
    files: dict[str, Sha256]


@dataclass(frozen=True)
class StudyFolder(Generic[ParametersT]):
    study: Study[ParametersT]
    path: Path

    @property
    def protocol_file(self) -> Path:
        return self.path / PROTOCOL_FILE

    @property
    def results(self) -> Path:
        return self.path / "results"

    def prepare(self, artifacts: Path) -> None:
        self._refuse_finished()
        parameters = self.study.parameters
        protocol = Protocol(
            study=self.study.name,
            parameters=parameters.model_dump(mode="json"),
            inputs=self.study.input_hashes(parameters, artifacts),
            source_revision=source_revision(),
        )
        write_json(self.protocol_file, protocol.model_copy(update={"seal": protocol.digest()}))

    def run(self, artifacts: Path) -> None:
        self._refuse_finished()
        if not self.protocol_file.exists():
            raise InputError(f"{self.path} has no sealed protocol. Run with --prepare first.")
        self.verify_inputs(artifacts)
        seal, revision = self.protocol().seal, source_revision()
        with staged_folder(self.results) as staging:
            self.study.run(self.parameters(), artifacts, staging)
            files = {file.name: sha256(file.read_bytes()) for file in sorted(staging.iterdir())}
            write_json(
                staging / RECEIPT_FILE, Receipt(seal=seal, source_revision=revision, files=files)
            )

    def protocol(self) -> Protocol:
        protocol = read_record(Protocol, self.protocol_file)
        if protocol.seal != protocol.digest():
            raise DamagedError(f"{self.protocol_file}: changed after it was sealed.")
        if protocol.study != self.study.name:
            raise InputError(
                f"{self.path} holds the study {protocol.study}, not {self.study.name}."
            )
        return protocol

    def parameters(self) -> ParametersT:
        sealed = compact_json(self.protocol().parameters)
        return parse_record(type(self.study.parameters), sealed, str(self.protocol_file))

    def verify_inputs(self, artifacts: Path) -> None:
        found = (
            self.study.used_input_hashes(self.parameters(), artifacts, self.results)
            if self.results.exists()
            else self.study.input_hashes(self.parameters(), artifacts)
        )
        place = f"{self.protocol_file}: the seal is broken, as an input changed"
        expect_same(place, self.protocol().inputs, found)

    def verify_results(self) -> Receipt:
        """Check every result file against its hash."""
        receipt_file = self.results / RECEIPT_FILE
        receipt = read_record(Receipt, receipt_file)
        if receipt.seal != self.protocol().seal:
            raise DamagedError(f"{receipt_file}: these results belong to another protocol.")
        for name, expected in receipt.files.items():
            if sha256(read_saved(self.results / name)) != expected:
                raise DamagedError(
                    f"{self.results / name}: does not match its hash in receipt.json. "
                    "Restore it from version control, or reinstall."
                )
        return receipt

    def _refuse_finished(self) -> None:
        if self.results.exists():
            raise InputError(
                f"{self.path} holds finished results, which are never overwritten. "
                "Pass --out DIR to make a new copy."
            )


def source_revision() -> str:
    """The commit of a checkout, marked if it has changes, or the version of an installed copy."""
    if (ROOT / ".git").exists():
        describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        with suppress(OSError, subprocess.CalledProcessError):
            return subprocess.check_output(describe, cwd=ROOT, text=True).strip()
    return f"image-to-action {version('image-to-action')}"
