# Copy to .github/workflows/patchhound.yml, and put in `uses` where your copy of Patchhound is,
# with a commit's full id. Add no checkout: Patchhound fetches the code itself, and never runs it.
name: Patchhound

on:
  issues:
    types: [opened, edited, reopened, labeled, unlabeled]
  issue_comment: # zizmor: ignore[dangerous-triggers] nothing is checked out or run
    types: [created]
  pull_request:
    types: [opened, edited, reopened, synchronize, ready_for_review]

permissions: {}

jobs:
  answer:
    name: Answer
    # A fork's pull request, and Dependabot's, get a token that cannot comment.
    if: >-
      github.event_name == 'issues'
      || (github.event_name == 'issue_comment' && contains(github.event.comment.body, '/patchhound'))
      || (github.event.pull_request.head.repo.id == github.event.repository.id
      && github.event.pull_request.user.login != 'dependabot[bot]')
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency: patchhound-${{ github.event.issue.number || github.event.pull_request.number }}
    permissions:
      contents: read # to fetch the code
      issues: write # to comment, react and label
      pull-requests: write # as for issues
      # statuses: write # for the optional commit status
    steps:
      - uses: YOUR-ORG/patchhound@0000000000000000000000000000000000000000
        with:
          state-key: ${{ secrets.PATCHHOUND_STATE_KEY }}
