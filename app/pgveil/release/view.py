"""The view, and who may select from it."""

from collections.abc import Sequence
from contextlib import suppress

from psycopg import errors
from psycopg.sql import SQL, Identifier

from pgveil.database.statements import listed
from pgveil.errors import DatabaseError, InputError
from pgveil.store.records import Published
from pgveil.store.workspace import Workspace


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


def define(workspace: Workspace) -> None:
    """Create the view or bring it in line with the shape. A new one is open to nobody."""
    columns = listed(
        SQL("{} AS {}").format(stored, Identifier(column.name))
        for stored, column in workspace.shape.stored()
    )
    if definition(workspace) is not None:
        with suppress(errors.InvalidTableDefinition), workspace.connection.transaction():
            workspace.execute("view.define", columns=columns)
            return
        workspace.execute("view.drop")  # in place, it can only gain columns
    workspace.execute("view.define", columns=columns)
    for role in _grantees(workspace):  # default privileges would open it to others' readers
        workspace.execute("view.revoke", role=Identifier(role))


def check_unedited(workspace: Workspace, past: Published) -> list[str]:
    if definition(workspace) == past.view_definition:
        return []
    return ["Someone had changed or dropped the view. It is restored."]


def readers_of(workspace: Workspace) -> set[str]:
    """Whoever can select from the view, by the job's grant or another's."""
    return {role for role, selects in _grantees(workspace).items() if selects}


def open_to(
    workspace: Workspace, listed_roles: Sequence[str], others: set[str], job_file: str
) -> None:
    """Let the job's readers select from the view, and those whom others have let in."""
    holders, wanted = readers_of(workspace), others.union(listed_roles)
    for role in holders - wanted:
        workspace.execute("view.revoke", role=Identifier(role))
    for role in wanted - holders:
        workspace.execute("view.grant", role=Identifier(role))
    for role in listed_roles:
        _open_schema(workspace, role)
    saved = {"definition": definition(workspace), "readers": list(listed_roles)}
    workspace.execute("catalogue.save_view", saved | {"job_file": job_file})


def _open_schema(workspace: Workspace, role: str) -> None:
    if workspace.row("view.can_use_schema", {"role": role})[0]:
        return
    workspace.execute("catalogue.lock_schemas")  # two grants at once on one schema collide
    workspace.execute("view.grant_schema", role=Identifier(role))
    if not workspace.row("view.can_use_schema", {"role": role})[0]:
        raise DatabaseError(
            f'The job\'s role cannot let "{role}" into the schema released. Ask its owner to '
            f"GRANT USAGE ON SCHEMA released TO {Identifier(role).as_string()}."
        )


def _grantees(workspace: Workspace) -> dict[str, bool]:
    return dict(workspace.execute("view.grantees", {"name": workspace.name}).fetchall())
