"""Staging the rows to come, and writing their difference to the release."""

from dataclasses import dataclass

from psycopg.sql import SQL, Composable, Literal

from pgveil.store.records import Published
from pgveil.store.workspace import Workspace

_REANALYZE = 0.05  # the share of the rows that must change for new statistics to be worth taking


@dataclass(frozen=True)
class Publication:
    """`past` is the release that this one follows on from: None at first and on starting over."""

    workspace: Workspace
    past: Published | None

    @property
    def _everything(self) -> bool:
        return self.past is None or self.past.stale

    def stage(self) -> Composable:
        """Delete the victims from staged rows. Return the release as it would then stand."""
        workspace = self.workspace
        workspace.execute("release.find_touched", everything=Literal(self._everything))
        workspace.execute("release.stage", touched_lines=workspace.within("lines", "tmp_touched"))
        return self._whole()

    def write(self, run: int, size: int) -> tuple[int, int]:
        """Record the victims and change the release. Return the rows inserted and removed."""
        workspace = self.workspace
        if self.past:
            workspace.execute("ledger.release_returning")
        elif workspace.has("release"):
            workspace.execute("ledger.forget")
        workspace.worn |= {"ledger", "departed"}
        workspace.execute("ledger.remember", {"run": run})
        inserted, removed = self._change() if workspace.has("release") else (self._create(), 0)
        if not workspace.has("release_by_row"):
            by_row = "add_line_index" if workspace.shape.columns else "add_primary_key"
            workspace.execute(f"release.{by_row}")
        if inserted + removed > size * _REANALYZE:
            workspace.execute("release.analyze")
        workspace.execute("release.clear_pending")
        workspace.worn |= {"pending", "release"} if removed else {"pending"}
        return inserted, removed

    def _create(self) -> int:
        """Indexes come after the first rows, which is several times quicker."""
        ordered = self._ordered(self._whole(), SQL("true"))
        inserted = self.workspace.execute("release.create", ordered=ordered).rowcount
        self.workspace.execute("release.finish")
        self.workspace.execute("release.watch_deletions")
        self.workspace.execute("ledger.constrain")
        return inserted

    def _change(self) -> tuple[int, int]:
        workspace = self.workspace
        upcoming = self._whole() if self._everything else self._named("tmp_staged")
        # On starting over every row is rewritten, or the old victims would stand out at the end.
        rows: Composable = SQL("true")
        if self.past:
            published = workspace.within("release", None if self._everything else "tmp_touched")
            workspace.execute("release.find_difference", upcoming=upcoming, published=published)
            rows = workspace.compose("release.differing")
        removed = workspace.execute("release.delete", rows=rows).rowcount
        inserted = workspace.execute("release.insert", ordered=self._ordered(upcoming, rows))
        return inserted.rowcount, removed

    def _ordered(self, upcoming: Composable, rows: Composable) -> Composable:
        return self.workspace.compose("release.ordered", upcoming=upcoming, rows=rows)

    def _whole(self) -> Composable:
        """Untouched transactions come from the release, if it can be trusted to have them."""
        others = self._named("lines") if self._everything else self.workspace.table("release")
        return self.workspace.compose(
            "release.merged", others=others, sanitized=self._named("tmp_staged")
        )

    def _named(self, table: str) -> Composable:
        return self.workspace.compose("release.named", rows=self.workspace.within(table, None))
