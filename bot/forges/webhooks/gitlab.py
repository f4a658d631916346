"""GitLab's project, group and system hooks."""

import hmac
import time
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping

from bot.forges.events import Action, Commented, Event, RepoChanged, ThreadChanged
from bot.forges.values import Comment, Json, Kind, Repo, ThreadId, read_user
from bot.forges.webhooks.protocol import Webhooks, same

SIGNING_PREFIX = "whsec_"
FRESH_SECONDS = 300

KINDS: dict[str, Kind] = {"issue": "issue", "merge_request": "pull"}
NOTED = {"Issue": "issue", "MergeRequest": "merge_request"}
ACTIONS: dict[str, Action] = {
    "open": "opened",
    "close": "closed",
    "merge": "closed",
    "reopen": "reopened",
}


class GitLabWebhooks(Webhooks):
    forge = "gitlab"
    key_headers = ("webhook-id", "idempotency-key")

    def is_genuine(self, secret: str, headers: Mapping[str, str], body: bytes) -> bool:
        """The secret is either a signing token or a secret token, which is sent as it is."""
        if not (secret.startswith(SIGNING_PREFIX) and "webhook-signature" in headers):
            return same(headers.get("x-gitlab-token", ""), secret)
        try:
            key = b64decode(secret.removeprefix(SIGNING_PREFIX))
            message = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
            age = int(time.time()) - int(headers["webhook-timestamp"])
        except (KeyError, ValueError):
            return False
        expected = f"v1,{b64encode(hmac.digest(key, message, 'sha256')).decode()}"
        signatures = headers["webhook-signature"].split()
        return abs(age) <= FRESH_SECONDS and any(same(given, expected) for given in signatures)

    def events(self, headers: Mapping[str, str], payload: Json) -> Iterator[Event]:
        if headers.get("x-gitlab-event") == "System Hook":
            yield from _deleted_project(payload)
            return
        match payload.get("object_kind"):
            case kind if kind in KINDS:
                thread = ThreadId(kind=KINDS[kind], number=payload["object_attributes"]["iid"])
                for action in _actions(payload):
                    yield ThreadChanged(repo=_repo(payload), thread=thread, action=action)
            case "note":
                yield from _new_note(payload)
            case "push":
                if payload["ref"] == f"refs/heads/{payload['project']['default_branch']}":
                    yield RepoChanged(repo=_repo(payload), action="pushed")


def read_project(data: Json) -> Repo:
    return Repo(forge="gitlab", id=data["id"], name=data["path_with_namespace"])


def _repo(payload: Json) -> Repo:
    """For a merge request from a fork, this is the target project."""
    return read_project(payload["project"])


def _deleted_project(payload: Json) -> Iterator[RepoChanged]:
    """A system hook covers every project, so none of its events may start work on one."""
    if payload.get("event_name") == "project_destroy":
        repo = read_project(payload | {"id": payload["project_id"]})
        yield RepoChanged(repo=repo, action="removed")


def _actions(payload: Json) -> Iterator[Action]:
    attributes, changes = payload["object_attributes"], payload.get("changes") or {}
    action = attributes.get("action")  # absent from a test delivery
    if action in ACTIONS:
        yield ACTIONS[action]
    elif action == "update":
        if changes.keys() & {"labels", "confidential"}:
            yield "labeled"
        if attributes.get("oldrev"):
            yield "pushed"
        if "draft" in changes and not changes["draft"]["current"]:
            yield "ready"
        elif changes.keys() & {"title", "description", "target_branch"}:
            yield "edited"


def _new_note(payload: Json) -> Iterator[Commented]:
    note = payload["object_attributes"]
    noted = NOTED.get(note["noteable_type"])
    if not noted or note.get("system") or note.get("action", "create") != "create":
        return
    if not payload.get("project"):  # on a group's epic
        return
    comment = Comment(
        id=note["id"],
        author=read_user(payload["user"] | {"id": note["author_id"]}),
        body=note["note"],
        internal=note.get("internal", payload.get("event_type") == "confidential_note"),
        created_at=note["created_at"],
        updated_at=note["updated_at"],
    )
    thread = ThreadId(kind=KINDS[noted], number=payload[noted]["iid"])
    yield Commented(repo=_repo(payload), thread=thread, comment=comment)
