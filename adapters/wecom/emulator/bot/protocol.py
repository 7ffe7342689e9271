"""The names on the smart bot's socket."""

SUBSCRIBE = "aibot_subscribe"
PING = "ping"
RESPOND = "aibot_respond_msg"
WELCOME = "aibot_respond_welcome_msg"
UPDATE = "aibot_respond_update_msg"
SEND = "aibot_send_msg"
UPLOAD_INIT = "aibot_upload_media_init"
UPLOAD_CHUNK = "aibot_upload_media_chunk"
UPLOAD_FINISH = "aibot_upload_media_finish"
COMMANDS = (SUBSCRIBE, PING, RESPOND, WELCOME, UPDATE, SEND, UPLOAD_INIT, UPLOAD_CHUNK, UPLOAD_FINISH)
# These carry the req_id of a callback. Every other command brings a new one.
ANSWERS = (RESPOND, WELCOME, UPDATE)

MESSAGE_CALLBACK = "aibot_msg_callback"
EVENT_CALLBACK = "aibot_event_callback"

MEDIA_KINDS = ("image", "file", "voice", "video")
