import pytest

from models.files import Role, role_of

PATHS = {
    Role.CHANGELOG: "CHANGES NEWS.rst webapps/docs/changelog.xml changelog/12.bugfix.rst",
    Role.LOCK: "Cargo.lock pnpm-lock.yaml go.sum",
    Role.VENDORED: "vendor/a.go web/node_modules/a/b.js pip/_vendor/six.py",
    Role.GENERATED: "a.min.js api_pb2.py dist/a.js",
    Role.TEST: "tests/a.py a_test.go a.spec.ts src/CartTest.java a.tests/src/A.java",
    Role.DOCS: "README docs/conf.py guide.md",
    Role.CONFIG: "CMakeLists.txt .gitignore pom.xml",
    Role.SOURCE: "history.py src/changes.ts changelog.go Latest.java lock.c contest/a.py",
}


@pytest.mark.parametrize(("role", "paths"), PATHS.items())
def test_roles(role, paths):
    assert {path: role_of(path) for path in paths.split()} == dict.fromkeys(paths.split(), role)
