"""From a folder's files and its memories to the edits that it needs. Pure."""

from collections.abc import Sequence

from git_mem.folders import block_text, blocks, edits
from git_mem.folders.edits import Edit
from git_mem.folders.targets import ContextFile, FolderTarget
from git_mem.store.folder_queries import Headline


def plan(target: FolderTarget, chosen: Sequence[Headline], *, shared: bool) -> list[Edit]:
    """`chosen` goes in the folder's one block, if it may have one. Any other block of ours goes."""
    planned = []
    for file in target.others:
        planned += removal(file)
    if chosen and not target.objection:
        return [*planned, _write_block(target, chosen)]
    cleaning = removal(target.file, even_committed=shared)
    if cleaning:
        return planned + cleaning
    if chosen and target.objection:
        planned.append(Edit(target.file.path, edits.SKIP, target.objection))
    return planned


def removal(file: ContextFile, *, even_committed: bool = False) -> list[Edit]:
    """A committed block is left alone as a rule, because removing it would modify the file."""
    if file.is_committed and not even_committed:
        return []
    return edits.removal(file.path, file.data, file.entry)


def _write_block(target: FolderTarget, chosen: Sequence[Headline]) -> Edit:
    file = target.file
    try:
        # Either Claude file switches AGENTS.md off. Where the user made it, that was their choice.
        imports = target.has_agents_file and (
            file.data is None
            or blocks.is_generated(file.data)
            or block_text.AGENTS_IMPORT in blocks.body(file.data)
        )
        new = blocks.write(file.data, block_text.render(chosen, imports_agents=imports))
    except blocks.BlockError as error:
        return Edit(file.path, edits.REFUSE, str(error))
    if file.entry and file.entry.is_conflicted:
        return Edit(file.path, edits.WAIT, "it has a merge conflict")
    if file.data is None:
        action = edits.CREATE
    elif new == file.data:
        action = edits.KEEP
    else:
        action = edits.UPDATE
    shown = tuple(headline.id for headline in chosen)
    return Edit(file.path, action, old=file.data, new=new, entry=file.entry, shown=shown)
