"""A loopback OpenID Connect provider: the code flow, with PKCE, and bad tokens on demand."""

import base64
import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT_ID, CLIENT_SECRET = "evalhub", "not-a-secret"


def new_key():
    return RSAKey.generate_key(2048, {"kid": "one"})


class IdentityProvider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.key = f"http://127.0.0.1:{self.server_port}", new_key()
        self.grants, self.profiles = {}, {}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def approve(self, address, sub, *, key=None, profile=None, **claims):
        """As if `sub` signed in at the address that the client sent them to. Gives the way back."""
        assert address.startswith(f"{self.url}/authorize?")
        asked = dict(parse_qsl(urlsplit(address).query))
        now, code = int(time.time()), secrets.token_hex()
        usual = {"iss": self.url, "aud": asked["client_id"], "nonce": asked["nonce"], "sub": sub}
        usual |= {"iat": now, "exp": now + 300}
        token = jwt.encode({"alg": "RS256", "kid": "one"}, usual | claims, key or self.key)
        self.grants[code] = asked, token
        self.profiles[f"Bearer {code}"] = {"sub": sub} | claims | (profile or {})
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = self.server.url
        pages = {
            "/.well-known/openid-configuration": {
                "issuer": url,
                "authorization_endpoint": f"{url}/authorize",
                "token_endpoint": f"{url}/token",
                "userinfo_endpoint": f"{url}/userinfo",
                "jwks_uri": f"{url}/keys",
                "id_token_signing_alg_values_supported": ["RS256"],
            },
            "/keys": {"keys": [self.server.key.as_dict(private=False)]},
            "/userinfo": self.server.profiles.get(self.headers["Authorization"]),
        }
        self._send(pages.get(self.path))

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        asked, token = self.server.grants.pop(form["code"], ({}, None))
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        client = base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
        is_valid = (
            self.headers["Authorization"] == f"Basic {client}"
            and asked.get("code_challenge") == proof.decode().rstrip("=")
            and asked["redirect_uri"] == form["redirect_uri"]
        )
        self._send(
            is_valid and {"token_type": "Bearer", "access_token": form["code"], "id_token": token}
        )

    def _send(self, body):
        self.send_response(200 if body else 400)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body or {"error": "invalid_grant"}).encode())

    def log_message(self, *_):
        pass
