"""What one request may bring, and how much work may wait. The manual states the same limits."""

UPLOAD_BYTES = 256 * 10**6  # a 100-megapixel RAW file is about 200 MB
UPLOAD_PIXELS = 250 * 10**6
JSON_BYTES = 4 * 10**6
SILENT_SECONDS = 30  # in the middle of a request's body
WAITING = 64  # requests of one kind
REMEMBERED_UPLOADS = 2000
PASTE_LENGTH = 10**6
TITLE_LENGTH = 2000
DESCRIPTION_LENGTH = 10_000
FOUND_PHOTOS = 10_000  # that one search brings into the page
