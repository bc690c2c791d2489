"""Every address, under the rule for who may use it. Names in braces are those of filled.py."""

from urllib.parse import quote

from evalhub.api.models import Scope

_PAGES = {
    "anyone": "/healthz /accounts/login/ /accounts/join/{secret}/ /api/ /api/openapi.json",
    "anyone, by POST": "/accounts/logout/",
    "anyone, if switched on": "/accounts/demo/{secret}/ /accounts/oidc/ /accounts/oidc/callback/",
    "reviewer": "/ /review/ /review/undo/ /review/mine/",
    "reviewer, by POST": "/review/skipped /review/study/{study}",
    "reviewer, their own": """
        /review/{token}/ /review/{token}/drawing/0 /review/{token}/reference
        /review/{trained}/feedback/ /review/examples/{rubric}/0/2
    """,
    "lead": """
        /people/ /people/activity/ /people/tokens/ /jobs/ /jobs/{job}/progress
        /import/ /import/{preview}/ /import/{result}/result/
        /studies/ /studies/new/ /studies/forecast /studies/{study}/ /studies/{votes}/
        /studies/{study}/export/ratings /studies/{study}/export/outputs
        /studies/{votes}/export/votes /rubrics/ /rubrics/{rubric}/ /rubrics/{rubric}/yaml
        /audit/ /audit/{study}/ /audit/{study}/bias/ /audit/{study}/versions/
        /audit/{study}/reviewers/ /audit/{study}/checks/ /audit/{votes}/ranking/
        /audit/{study}/report /audit/{votes}/report /audit/{study}/disputes/
        /audit/{study}/disputes/{item}/ /failures/
        /sets/ /sets/work/{work}/ /sets/{set}/ /sets/{set}/cases/ /sets/cases/{member}/
        /sets/{set}/coverage/ /sets/{set}/health/ /sets/{set}/regressions/
        /sets/versions/{version}/export
        /sets/collect/ /sets/collect/log/{folder}/ /sets/collect/{collected}/
        /runs/ /runs/new/ /runs/{run}/ /runs/{imported}/ /runs/failed/{failed}/request
        /outputs/{output}/ /outputs/{output}/drawing /outputs/{output}/reference
        /outputs/{output}/reply /outputs/{output}/call/request
        /judges/ /judges/start/?study={study}&judge=eye /judges/prompt/?judge=eye
        /judges/work/{judging}/ /judges/work/{checkup}/
        /judges/seen/{question}.png /judges/specimens/{specimen}.png
        /decisions/ /decisions/candidates/{run}/ /decisions/candidates/{run}/baseline
        /decisions/gates/{gate}.xml /decisions/gates/{gate}.md
        /decisions/compare/?study={study} /decisions/compare/report?study={study}
        /decisions/rollouts/ /decisions/rollouts/new?run={run} /decisions/rollouts/{rollout}/
        /decisions/routing/ /decisions/alerts/ /decisions/alerts/runs/{run}/
    """,
    "lead, by POST": """
        /people/{person}/role /people/{person}/deactivate /people/{person}/reactivate
        /people/invitations/{invitation}/withdraw /people/backup /people/tokens/{key}/revoke
        /jobs/{job}/cancel /rubrics/upload
        /studies/{study}/change /studies/{study}/extend /studies/{study}/uncover
        /audit/{study}/reviewers/set-aside /failures/decide
        /sets/generate /sets/import /sets/{set}/publish /sets/{set}/discard /sets/{set}/cases/edit
        /sets/{set}/coverage/fill /sets/{set}/hold-back /sets/{set}/rotate
        /sets/collect/log/{absent}/discard
        /runs/{run}/resume /outputs/{output}/measure /outputs/uncover /judges/prompt/use
        /decisions/screen /decisions/candidates/{run}/gate /decisions/candidates/{run}/pin
        /decisions/rollouts/move /decisions/rollouts/{rollout}/steer /decisions/alerts/act
        /decisions/alerts/{alert}/dismiss /decisions/alerts/runs/{run}/accept
    """,
}
# By the scopes of which a token needs one. A reviewer's token can have "review" alone.
_OPERATIONS = {
    " ".join(Scope.values): "GET /me",
    "review": """
        GET /review/mine /review/{token}/drawing/{side} /review/{token}/reference
        POST /review/next /review/{held}/skip PUT /review/{held}
    """,
    "read": """
        GET /export/{what} /studies /studies/{study} /studies/{study}/ratings /rubrics
        /studies/{votes}/votes /studies/{study}/agreement /studies/{votes}/ranking
        /studies/{study}/judgings /studies/{study}/comparison /comparison?runs={run} /failures
        /sets /sets/{set}/cases /sets/{set}/export /sets/{set}/diff?old=1&new=draft
        /runs /runs/{run}/scorecards /runs/{run}/outputs /runs/{run}/gate /runs/{run}/baseline
        /outputs/{output} /outputs/{output}/drawing /baselines /rollouts /rollouts/{rollout} /alerts
    """,
    "write": """
        POST /import/outputs /import/ratings /import/votes /import/cases /import/rubric
        /studies /studies/{study}/extend /studies/{study}/uncover /outputs/uncover
        /failures/promote /failures/dismiss /failures/undo /failures/review
        /sets/generate /sets/{set}/retire /sets/{set}/publish PATCH /studies/{study}
    """,
    "run": """
        POST /runs /runs/estimate /runs/{run}/cancel /runs/{run}/resume
        /studies/{study}/judgings /studies/{study}/judgings/estimate
    """,
    "read run": "GET /runs/{run} /judgings/{judging}",
    "write run": "POST /jobs/{job}/cancel",
    "read write run": "GET /jobs/{job}",
    "release": """
        POST /runs/{run}/gate /baselines /rollouts /rollouts/{rollout}/steer /moves
        /alerts/{alert}/dismiss
    """,
    "app": "GET /aliases/{alias} /routing POST /resolve /events /route",
    "metrics": "GET /metrics",
}


def _with_methods(words):
    for word in words:
        if word.isupper():
            method = word
        else:
            yield method, word


def fill_in(address, ids):
    fixed = {"side": "a", "what": "ratings", "alias": "live", "absent": "0" * 32}
    return address.format_map({name: quote(str(value)) for name, value in (fixed | ids).items()})


PAGES = {rule: text.split() for rule, text in _PAGES.items()}
OPERATIONS = {rule: list(_with_methods(text.split())) for rule, text in _OPERATIONS.items()}
