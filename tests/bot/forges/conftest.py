import pytest


@pytest.fixture(params=["gitea", "github", "github_app", "gitlab"])
def server(request):
    """Here, GitHub is tried both with a token and as an App."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def code(checkout):
    """A checkout with one commit on main, and one more on the branch `feature`, where it stands."""
    checkout.commit("Start", {"src/app.py": "print('hello')\n"})
    checkout.git("checkout", "-qb", "feature")
    checkout.commit("Greet everyone", {"src/app.py": "print('hello, all')\n"})
    return checkout
