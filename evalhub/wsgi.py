from django.core.handlers.wsgi import WSGIHandler
from django.db import connection

from evalhub.workspace import open_workspace

open_workspace()
connection.close()  # Requests run in other threads, or in forks.
application = WSGIHandler()
