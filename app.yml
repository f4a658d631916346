# The GitHub App manifest. docs/github.md says how to register an App with these settings.
name: Patchhound
description: Finds the files behind an issue, and describes and checks pull requests.
url: https://patchhound.example.com # your server
hook_attributes:
  url: https://patchhound.example.com/webhooks/github
public: false

default_permissions:
  contents: read # to fetch the code
  issues: write # to comment, react and label
  metadata: read # to ask who has write access
  pull_requests: write # as for issues
  # statuses: write # only if a repository turns the commit status on

# GitHub sends the installation events unasked.
default_events:
  - issue_comment
  - issues
  - pull_request
  - push
  - repository
