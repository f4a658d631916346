"""Gitea's history. Its record of a closing names no fix, so we read the references to the issue."""

from bot.forges.api import iso_time
from bot.forges.history.interface import ClosedIssue, Merge, Proposed, Stamp
from bot.forges.history.keywords import closes
from bot.forges.history.rest import RestHistory
from bot.forges.values import Json, Kind, Thread, read_user

PAGE_SIZE: Json = {"limit": 50}
LISTS: dict[Kind, Json] = {
    "issue": {"type": "issues", "state": "all"},
    "pull": {"type": "pulls", "state": "closed"},
}


class GiteaHistory(RestHistory):
    def _page(self, kind: Kind, since: float, page: int) -> tuple[list[Stamp], bool]:
        query = LISTS[kind] | PAGE_SIZE | {"since": iso_time(since), "page": page}
        return self._api.page(f"{self._path}/issues", _read_stamp, **query)

    def _closed_issue(self, thread: Thread) -> ClosedIssue:
        number = thread.id.number

        def read(timeline: list[Json] | None) -> ClosedIssue:
            entries = timeline or []
            return ClosedIssue(
                thread=thread,
                ours=thread.author == self._me,
                pulls=tuple(e["ref_issue"]["number"] for e in entries if self._claims(e, number)),
                mentions=tuple(e["ref_commit_sha"] for e in entries if e["ref_commit_sha"]),
            )

        return self._api.get(f"{self._path}/issues/{number}/timeline", read)  # whole, if unpaged

    def _claims(self, entry: Json, number: int) -> bool:
        """Gitea ignores the keyword of an author who may not close the issue, so we look too."""
        source, repo = entry["ref_issue"], self._hosted.repo
        if not (source and source["pull_request"] and source["repository"]["id"] == repo.id):
            return False
        text = f"{source['title']}\n{source['body']}"
        return entry["ref_action"] == "closes" or closes(text, repo.name, number)

    def _merge(self, number: int) -> Merge | None:
        path = f"{self._path}/pulls/{number}"

        def read(data: Json) -> Merge | None:
            if not (data["merged"] and data["merge_commit_sha"]):
                return None
            author, plain = read_user(data["user"]), {"files": "false", "verification": "false"}
            proposed = self._api.rows(f"{path}/commits", _read_commit, **plain, **PAGE_SIZE)
            return Merge(
                number=number,
                title=data["title"],
                body=data["body"],
                author=author,
                ours=author == self._me,
                merged_at=data["merged_at"],
                head=data["merge_commit_sha"],
                proposed=tuple(proposed),
            )

        return self._api.get(path, read)


def _read_stamp(data: Json) -> Stamp:
    pull = data["pull_request"]
    done = pull["merged"] if pull else data["state"] == "closed"
    return Stamp(number=data["number"], updated_at=data["updated_at"], done=done)


def _read_commit(data: Json) -> Proposed:
    commit = data["commit"]
    return Proposed(id=data["sha"], written_at=commit["author"]["date"], message=commit["message"])
