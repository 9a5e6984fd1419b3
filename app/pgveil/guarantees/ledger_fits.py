"""Whether the ledger still speaks of the same transactions as the source."""

from pgveil.catalogue.releases import ReleaseRecord, SourceRecord, last_release
from pgveil.dataset import ledger
from pgveil.dataset.dataset import Dataset
from pgveil.errors import GuaranteeError, InputError
from pgveil.shape import BASKETS, Shape
from pgveil.sources.load import Loaded

_START_OVER = "use --start-over, after which old and new copies together reveal the patterns"


def previous_release(loaded: Loaded, *, may_retype: bool = True) -> ReleaseRecord | None:
    """The release that the next one must follow on from, if there is one."""
    dataset, source = loaded.dataset, loaded.source
    last = last_release(dataset.job)
    if last is None:
        return None
    if not _same_key(last.shape, source.shape):
        raise InputError(
            f"The release is keyed by {_key(last.shape)} and the source by {_key(source.shape)}, "
            "so the ledger's victims cannot be found again. If the key was only renamed, give it "
            f"its old name in source.query or in the file's header. If not, {_START_OVER}."
        )
    if not dataset.has(*ledger.TABLES):
        raise GuaranteeError(
            "The job's ledger or release table has been dropped. Restore the schemas pgveil and "
            f"released from a backup, or {_START_OVER}."
        )
    if source.shape.positional and source.transactions < last.source_transactions:
        raise InputError(
            f"The file has {source.transactions:,} baskets, and the last run read "
            f"{last.source_transactions:,}. If it is still being written, try again later. The "
            "baskets' positions are their keys, so the file may only grow at its end. To shorten "
            f"it, give it an id column named transaction_id, or {_START_OVER}."
        )
    if source.shape.positional and not _only_grew(dataset, source, last):
        raise InputError(
            f"The first {last.source_transactions:,} baskets of the file are not those that were "
            "released. Their ids are their positions, so the file may only grow at its end. "
            "Restore the file and the [source] keys that read it; or give it an id column named "
            "transaction_id, with the ids of the release, and set source.transaction to it; or "
            f"{_START_OVER}."
        )
    size = dataset.value("ledger.size")
    if size != last.ledger_size:
        raise GuaranteeError(
            f"The ledger has {size:,} victims where the last run left {last.ledger_size:,}. "
            f"Restore {dataset.table('ledger').as_string()} from a backup, or {_START_OVER}."
        )
    if not may_retype and last.shape.row_declarations != source.shape.row_declarations:
        raise InputError(
            "The type of the source's key or item has changed, and only a run may convert the "
            "ledger. Run the job first."
        )
    return last


def _same_key(old: Shape, new: Shape) -> bool:
    return _key(old).lower() == _key(new).lower() or (
        old.positional and not new.positional and new.key_names == old.key_names
    )


def _key(shape: Shape) -> str:
    return "position" if shape.positional else " + ".join(f'"{name}"' for name in shape.key_names)


def _only_grew(dataset: Dataset, source: SourceRecord, last: ReleaseRecord) -> bool:
    if source.digest == last.source_digest:
        return True
    first = {"count": last.source_transactions}
    if source.shape == BASKETS:
        past, final = dataset.row("load.digest_past", first)
        digest = source.digest - past
    else:
        digest, final = dataset.row("load.digest_of_first", first)
    if digest == last.source_digest:
        return True
    # The last line may have been half written when the last run read it.
    if last.unfinished_digest is None or final is None:
        return False
    same_before_it = digest - final == last.source_digest - last.unfinished_digest
    return bool(same_before_it and dataset.value("load.was_only_completed", first))
