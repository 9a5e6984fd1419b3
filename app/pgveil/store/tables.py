"""The normalized tables during a load, and when their constraints are checked."""

from psycopg.sql import SQL, Composable

from pgveil.database.locks import attempt, patiently
from pgveil.store.records import Loaded
from pgveil.store.workspace import Workspace

# Checking a foreign key row by row costs about sixty times what checking it in bulk does.
_BULK_SHARE = 60
_BULK_ROWS = 50_000


class Tables:
    """The loaded source, open for writing. `before` is what it holds; None once it is empty."""

    def __init__(self, workspace: Workspace, before: Loaded | None) -> None:
        self.workspace = workspace
        self.before = before
        self._written = 0
        self._bulk = False
        self._unchecked = False
        if before is None:
            workspace.execute("load.create_items")
        if before is None or before.shape != workspace.shape:
            self._empty()

    @property
    def changed(self) -> Composable:
        """A condition on a line's key: it belongs to a transaction that this load writes."""
        return self.workspace.compose("load.changed") if self.before else SQL("true")

    def _empty(self) -> None:
        workspace = self.workspace
        patiently(workspace.connection, "load the source anew", self._recreate)
        workspace.execute("catalogue.mark_stale")
        workspace.worn.clear()
        self.before = None
        self._unchecked = True

    def expect(self, rows: int) -> None:
        """Call before writing rows. Past a point, the foreign keys are better rebuilt."""
        self._written += rows
        if self._bulk or self.before is None:
            return
        if self._written > max(_BULK_ROWS, self.before.rows // _BULK_SHARE):
            self._bulk = True
            self._unchecked = attempt(self.workspace.connection, self._drop_foreign_keys)

    def close(self) -> int:
        """Restore the constraints, and return the number of distinct items."""
        if self.before is None:
            self.workspace.execute("load.add_primary_keys")
        if self._bulk or self.before is None or self.before.rows < _BULK_ROWS:
            self.workspace.execute("load.analyze")
        if self._unchecked:
            self._with_lines("load.add_foreign_keys")
        return self.tally(+1)

    def tally(self, sign: int) -> int:
        rows = self.workspace.within("transaction_items", "tmp_changed" if self.before else None)
        self.workspace.worn.add("items")
        return int(self.workspace.row("load.tally", {"sign": sign}, rows=rows)[0])

    def _recreate(self) -> None:
        self.workspace.execute("load.drop", all_lines=self.workspace.table("lines"))
        self.workspace.execute("lookup.create")
        self._with_lines("load.create")

    def _drop_foreign_keys(self) -> None:
        self._with_lines("load.drop_foreign_keys")

    def _with_lines(self, statement: str) -> None:
        self.workspace.execute(statement)
        if self.workspace.shape.columns:
            self.workspace.execute(f"{statement}_of_lines")
