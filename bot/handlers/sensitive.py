"""Tells an issue in which pointing at the code could help an attacker."""

import re

from bot.forges.values import Thread

_LABEL = re.compile(r"security|vulnerab|\b(vuln|cve)\b", re.IGNORECASE)
_REPORT = re.compile(
    r"\b(CVE-\d{4}-\d+|GHSA(-\w{4}){3}|CWE-\d+|CVSS|XSS|SSRF|XXE|RCE|ReDoS"
    r"|vulnerability|vulnerable|exploitable|attackers?"
    r"|security (vulnerabilities|issue|bug|flaw|hole|advisory|risk|problem|report)"
    r"|(remote|arbitrary) (code|command) execution|cross[- ]site (scripting|request forgery)"
    r"|(sql|command|shell|header) injection|(path|directory) traversal|privilege escalation"
    r"|auth(entication|ori[sz]ation)? bypass|prototype pollution|open redirect)\b",
    re.IGNORECASE,
)
_TITLE = re.compile(r"^\W*security\b|\bvulnerabilities\b", re.IGNORECASE)
# Issue templates speak of vulnerabilities too: in comments, unticked boxes and denials.
_BOILERPLATE = re.compile(
    r"<!--.*?(-->|\Z)|^[ \t]*[-*] \[ \][^\n]*"
    r"|(\bnot|n['’]t) (report(ing)? )?(an? )?(security )?(vulnerabilit|issue|bug)\w*",
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)


def is_sensitive(thread: Thread) -> bool:
    """Errs toward silence, which a command can always break."""
    if thread.id.kind != "issue":
        return False
    return bool(
        thread.confidential
        or any(map(_LABEL.search, thread.labels))
        or _TITLE.search(thread.title)
        or _REPORT.search(_BOILERPLATE.sub(" ", f"{thread.title}\n{thread.body}"))
    )
