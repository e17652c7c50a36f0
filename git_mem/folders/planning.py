"""From a folder's files and its memories to the edits that it needs. Pure."""

from collections.abc import Sequence

from git_mem.folders import block_text, blocks, edits
from git_mem.folders.edits import Edit
from git_mem.folders.targets import ContextFile, FolderTarget
from git_mem.store.folder_queries import Headline


def plan(site: FolderTarget, chosen: Sequence[Headline], *, shared: bool) -> list[Edit]:
    """`chosen` goes in the site's one block, if it may have one. Any other block of ours goes."""
    target = site.target
    leftovers = [edit for file in site.others for edit in removal(file)]
    if chosen and not site.objection:
        return [*leftovers, _writing(site, chosen)]
    skipped = [Edit(target.path, edits.SKIP, site.objection)] if chosen and site.objection else []
    return leftovers + (removal(target, even_committed=shared) or skipped)


def removal(file: ContextFile, *, even_committed: bool = False) -> list[Edit]:
    """A committed block is left alone as a rule, because removing it would modify the file."""
    if file.data is None or (file.is_committed and not even_committed):
        return []
    edit = edits.removal(file.path, file.data, file.entry)
    return [edit] if edit else []


def _writing(site: FolderTarget, chosen: Sequence[Headline]) -> Edit:
    file = site.target
    try:
        # Either Claude file switches AGENTS.md off. Where the user made it, that was their choice.
        imports = site.has_agents_file and (
            file.data is None
            or blocks.is_generated(file.data)
            or block_text.AGENTS_IMPORT in blocks.body(file.data)
        )
        new = blocks.write(file.data, block_text.render(chosen, imports_agents=imports))
    except blocks.BlockError as error:
        return Edit(file.path, edits.REFUSE, str(error))
    if file.entry and file.entry.is_conflicted:
        return Edit(file.path, edits.WAIT, "it has a merge conflict")
    changed = edits.CREATE if file.data is None else edits.UPDATE
    action = edits.KEEP if new == file.data else changed
    return Edit(file.path, action, "", file.data, new, file.entry, tuple(m.id for m in chosen))
