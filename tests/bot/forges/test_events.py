"""What people do on each forge arrives as the same events."""

from bot.forges.events import Commented, RepoChanged, ThreadChanged


def test_each_step_of_a_threads_life_is_one_event(server, code, inbox):
    webhooks, url = inbox
    repo, forge, keys = server.create_repo(code, hook=url), server.connect(), []

    def next_event():
        """Webhooks that we ignore are passed over, as is a late word of the first push."""
        while True:
            delivery = forge.receive(*webhooks.get(timeout=60))
            keys.append(delivery.key)
            if delivery.events and not isinstance(delivery.events[0], RepoChanged):
                (event,) = delivery.events
                return event

    def expect(thread, action):
        assert next_event() == ThreadChanged(repo=repo.repo, thread=thread, action=action)

    issue = repo.open_issue("Crash")
    expect(issue, "opened")
    repo.push(code, "feature")
    pull = repo.open_pull("feature", "Greet", draft=True)
    expect(pull, "opened")
    repo.mark_ready(pull)
    expect(pull, "edited" if server.name == "gitea" else "ready")
    code.commit("Greet again", {"src/app.py": "print('hi')\n"})
    repo.push(code, "feature")
    expect(pull, "pushed")

    for thread in (issue, pull):
        repo.edit(thread, body="More detail")
        expect(thread, "edited")
        repo.add_label(thread, f"a {thread.kind}")
        expect(thread, "labeled")
        comment = repo.comment(thread, "/patchhound help\r\nPlease")
        event = next_event()
        assert isinstance(event, Commented)
        assert (event.repo, event.thread, event.comment.id) == (repo.repo, thread, comment)
        assert event.comment.body == "/patchhound help\r\nPlease"
        assert event.comment.author == forge.open(repo.repo).comments(thread)[0].author
        repo.edit_comment(thread, comment, "/patchhound retrain")  # which must not run
        repo.close(thread)
        expect(thread, "closed")

    assert len(set(keys)) == len(keys)


def test_only_a_push_to_the_default_branch_counts(server, code, inbox):
    webhooks, url = inbox
    repo, forge = server.create_repo(hook=url), server.connect()

    repo.push(code, "main")
    pushed = RepoChanged(repo=repo.repo, action="pushed")
    assert forge.receive(*webhooks.get(timeout=60)).events == (pushed,)
    repo.push(code, "feature")
    assert forge.receive(*webhooks.get(timeout=60)).events == ()


def test_a_repository_is_renamed_and_deleted(fake):
    repo, forge = fake.create_repo(), fake.connect()
    repo.rename("new")
    repo.delete()

    assert [forge.receive(*webhook).events for webhook in repo.webhooks] == [
        () if fake.name == "gitlab" else (RepoChanged(repo=repo.repo, action="changed"),),
        (RepoChanged(repo=repo.repo, action="removed"),),
    ]
    assert fake.calls == []
