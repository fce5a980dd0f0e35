# The usual way to profile a board: continue, interrupt, walk the frames.
set pagination off
python
import os, signal, threading, time

start, samples = time.monotonic(), 0
while time.monotonic() - start < 4:
    stopped = threading.Event()

    def interrupt(stopped=stopped, delay=0.001):
        while not stopped.wait(delay):
            os.kill(os.getpid(), signal.SIGINT)
            delay = 0.5

    try:
        threading.Thread(target=interrupt).start()
        gdb.execute("continue", to_string=True)
        stopped.set()
        frame = gdb.newest_frame()
        while frame:
            frame.name()
            frame = frame.older()
        samples += 1
    except KeyboardInterrupt:
        stopped.set()
print("rate", samples / (time.monotonic() - start))
end
disconnect
