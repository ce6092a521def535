"""Trusting a private certificate authority in the browser.

Chromium ignores SSL_CERT_FILE, and has no safe flag in its place. So for a page whose authority it does not know, its
proxy checks the certificates, and shows the browser a stand-in that the browser is told to accept.
"""

import os
import ssl
import tempfile
from datetime import UTC, datetime, timedelta
from functools import cache

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


@cache
def private_trust() -> ssl.SSLContext | None:
    """A context that trusts the authorities that the environment names, if it names any."""
    return ssl.create_default_context() if os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR") else None


@cache
def stand_in_tls() -> ssl.SSLContext:
    """A server's context with a throwaway certificate, for the way from the proxy to the browser on loopback."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "feedspiders")])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=1))
    pem, context = serialization.Encoding.PEM, ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.NamedTemporaryFile() as file:  # Python loads a key only from a file.
        file.write(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
        file.write(builder.sign(key, hashes.SHA256()).public_bytes(pem))
        file.flush()
        context.load_cert_chain(file.name)
    return context
