"""Whether the ledger still speaks of the same transactions as the source."""

from pgveil.errors import GuaranteeError, InputError
from pgveil.store import records
from pgveil.store.records import Loaded, Published
from pgveil.store.shape import Shape
from pgveil.store.workspace import Workspace

_START_OVER = "use --start-over, after which old and new copies together reveal the patterns"


def continued(workspace: Workspace, loaded: Loaded) -> Published | None:
    """The release that the next one must follow on from, if there is one."""
    past = records.published(workspace)
    if past is None:
        return None
    if not _same_key(past.shape, loaded.shape):
        raise InputError(
            f"The release is keyed by {_key(past.shape)} and the source by {_key(loaded.shape)}, "
            "so the ledger's victims cannot be found again. If the key was only renamed, give it "
            f"its old name in source.query or in the file's header. If not, {_START_OVER}."
        )
    if not has_tables(workspace):
        raise GuaranteeError(
            "The job's ledger or release table has been dropped. Restore the schemas pgveil and "
            f"released from a backup, or {_START_OVER}."
        )
    if loaded.shape.positional and not _only_grew(workspace, loaded, past):
        raise InputError(
            f"The first {past.source_transactions:,} baskets of the file are not those that were "
            "released. Their ids are their positions, so the file may only grow at its end. "
            "Restore the file and the [source] keys that read it; or give it an id column named "
            "transaction_id, with the ids of the release, and set source.transaction to it; or "
            f"{_START_OVER}."
        )
    (size,) = workspace.row("ledger.size")
    if size != past.ledger_size:
        raise GuaranteeError(
            f"The ledger has {size:,} victims where the last run left {past.ledger_size:,}. "
            f"Restore {workspace.table('ledger').as_string()} from a backup, or {_START_OVER}."
        )
    return past


def has_tables(workspace: Workspace) -> bool:
    return all(map(workspace.has, ("ledger", "departed", "release")))


def _same_key(old: Shape, new: Shape) -> bool:
    return _key(old).lower() == _key(new).lower() or (
        old.positional and not new.positional and new.key_names == old.key_names
    )


def _key(shape: Shape) -> str:
    return "position" if shape.positional else " + ".join(f'"{name}"' for name in shape.key_names)


def _only_grew(workspace: Workspace, loaded: Loaded, past: Published) -> bool:
    if loaded.digest == past.source_digest:
        return True
    first = {"count": past.source_transactions}
    digest, last = workspace.row("load.digest_of_first", first)
    if digest == past.source_digest:
        return True
    # The last line may have been half written when the last run read it.
    if past.unfinished_digest is None or last is None:
        return False
    same_before_it = digest - last == past.source_digest - past.unfinished_digest
    return bool(same_before_it and workspace.row("load.was_only_completed", first)[0])


def comparable(past: Published | None, loaded: Loaded) -> Published | None:
    """For the commands that leave the release as it is."""
    if past and past.shape.row_declarations != loaded.shape.row_declarations:
        raise InputError(
            "The type of the source's key or item has changed, and only a run may convert the "
            "ledger. Run the job first."
        )
    return past
