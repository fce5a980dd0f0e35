# The usual way to profile a board: continue, interrupt, walk the frames.
set pagination off
python
import os, signal, time

def interrupt(event):
    gdb.post_event(lambda: os.kill(os.getpid(), signal.SIGINT))

gdb.events.cont.connect(interrupt)
start, samples = time.monotonic(), 0
while time.monotonic() - start < 4:
    gdb.execute("continue", to_string=True)
    frame = gdb.newest_frame()
    while frame:
        frame.name()
        frame = frame.older()
    samples += 1
gdb.events.cont.disconnect(interrupt)
print("rate", samples / (time.monotonic() - start))
end
disconnect
