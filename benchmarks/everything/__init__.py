"""Time every command, API operation and page on a simulated workspace of a given size.

    python -m benchmarks.everything 100000

It uses SQLite, or the PostgreSQL server that TEST_DATABASE_URL names. Beside the demo, the
workspace holds a study of that many outputs, as many ratings, a vote for each case, and a rollout
with as many users. Whatever calls a model does so for 40 cases, on the tests' loopback server.
"""
