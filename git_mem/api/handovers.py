"""What conversations have left unfinished."""

from git_mem.handover import finding
from git_mem.handover.values import HandOver
from git_mem.view import View


def hand_overs(view: View) -> list[HandOver]:
    """Those that stand, newest first: of this checkout's branch, or of the view's lines.

    A view `with_unmerged` has those of every branch. Another clone's are never known.
    """
    if view.scope.only_lines:
        return [each for each in finding.everywhere(view) if each.line_id in view.scope.only_lines]
    return finding.everywhere(view) if view.scope.unmerged else finding.here(view)
