# The GitHub App that `patchhound setup github` registers. It adds the addresses, and makes the
# name unique.
name: Patchhound
description: Finds the files behind an issue, and describes and checks pull requests.
public: false

# `--statuses` adds `statuses: write`, for the optional commit status.
default_permissions:
  contents: read # to fetch the code
  issues: write # to comment, react and label
  metadata: read # to ask who has write access
  pull_requests: write # as for issues

# GitHub sends the installation events unasked.
default_events:
  - issue_comment
  - issues
  - pull_request
  - push
  - repository
