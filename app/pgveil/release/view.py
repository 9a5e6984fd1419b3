"""The view, and who may select from it."""

from collections.abc import Sequence

from psycopg import errors
from psycopg.sql import SQL, Composable, Identifier

from pgveil.errors import DatabaseError, InputError
from pgveil.store.records import Published
from pgveil.store.workspace import Workspace, listed


def view_name(workspace: Workspace) -> str:
    """As a user would type it in SQL."""
    return str(workspace.row("view.name", {"name": workspace.name})[0])


def definition(workspace: Workspace) -> str | None:
    """None if nothing has the view's name."""
    row = workspace.execute("view.definition", {"name": workspace.name}).fetchone()
    return row and row[0]


def check_name_is_free(workspace: Workspace) -> None:
    if definition(workspace) is not None:
        raise InputError(
            f"{view_name(workspace)} exists, and this database has no ledger for it. If pgveil "
            "made it, restore the schema pgveil from a backup. If not, give the job another name."
        )


def define(workspace: Workspace, readers: Sequence[str | None] = ()) -> None:
    """Create the view or bring it in line with the shape, keeping who can select from it."""
    columns = listed(
        SQL("{} AS {}").format(stored, Identifier(column.name))
        for stored, column in workspace.shape.stored()
    )
    existed = definition(workspace) is not None
    try:
        with workspace.connection.transaction():
            workspace.execute("view.define", columns=columns)
    except errors.InvalidTableDefinition:  # it can only gain columns in place
        define(workspace, drop(workspace))
        return
    if not existed:
        for role in _grantees(workspace):  # default privileges would open it to others' readers
            workspace.execute("view.revoke", role=_role(role))
        for role in readers:
            workspace.execute("view.grant", role=_role(role))


def drop(workspace: Workspace) -> list[str | None]:
    """Drop the view, and return those who could select from it."""
    readers = [role for role, selects in _grantees(workspace).items() if selects]
    workspace.execute("view.drop")
    return readers


def check_unedited(workspace: Workspace, past: Published) -> list[str]:
    if definition(workspace) == past.view_definition:
        return []
    return ["Someone had changed or dropped the view. It is restored."]


def open_to(workspace: Workspace, readers: Sequence[str], earlier: Sequence[str]) -> None:
    """Grant and revoke what the job's list has changed."""
    holders = _grantees(workspace)
    for role in set(earlier).intersection(holders).difference(readers):
        workspace.execute("view.revoke", role=_role(role))
    for role in readers:
        _open_schema(workspace, role)
        if not holders.get(role):
            workspace.execute("view.grant", role=_role(role))
    saved = {"definition": definition(workspace), "readers": list(readers)}
    workspace.execute("catalogue.save_view", saved)


def readers_of(workspace: Workspace) -> list[str]:
    """Whoever can select from the view, by the job's grant or another's."""
    return sorted(role or "PUBLIC" for role, selects in _grantees(workspace).items() if selects)


def _open_schema(workspace: Workspace, role: str) -> None:
    if workspace.row("view.can_use_schema", {"role": role})[0]:
        return
    workspace.execute("catalogue.lock_schemas")  # two grants at once on one schema collide
    workspace.execute("view.grant_schema", role=_role(role))
    if not workspace.row("view.can_use_schema", {"role": role})[0]:
        raise DatabaseError(
            f'The job\'s role cannot let "{role}" into the schema released. Ask its owner to '
            f"GRANT USAGE ON SCHEMA released TO {Identifier(role).as_string()}."
        )


def _grantees(workspace: Workspace) -> dict[str | None, bool]:
    return dict(workspace.execute("view.grantees", {"name": workspace.name}).fetchall())


def _role(name: str | None) -> Composable:
    return SQL("PUBLIC") if name is None else Identifier(name)
