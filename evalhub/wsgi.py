from django.core.handlers.wsgi import WSGIHandler

from evalhub.workspace import start_django

start_django()
application = WSGIHandler()
