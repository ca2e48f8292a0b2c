"""TVM's RPC protocol written out, to run a kernel through the server of a target that has no Python."""

import struct
import subprocess
from array import array

INIT, CALL, RETURN, COPY_FROM, COPY_TO, COPY_ACK, GET_FUNCTION, ALLOCATE = 2, 3, 4, 6, 7, 8, 9, 13
INTEGER, FLOAT, DATA_TYPE, DEVICE, TENSOR, TEXT, BYTES, MODULE = 1, 3, 5, 6, 7, 8, 9, 73
CPU = struct.pack("<ii", 1, 0)
FLOAT32 = struct.pack("<BBH", 2, 32, 1)


def number(value):
    return struct.pack("<Q", value)


def sized(content):
    return number(len(content)) + content


def sequence(*arguments):
    """Each argument is its type and its bytes."""
    return struct.pack("<i", len(arguments)) + b"".join(
        struct.pack("<i", kind) + it for kind, it in arguments
    )


class Client:
    def __init__(self, server):
        self.server = server
        self.ask(INIT, sized(b"0.8.0") + sequence())

    def ask(self, code, body):
        self.server.stdin.write(sized(struct.pack("<i", code) + body))
        self.server.stdin.flush()
        size, code = struct.unpack("<Qi", self.server.stdout.read(12))
        reply = self.server.stdout.read(size - 4)
        assert code in (RETURN, COPY_ACK), reply
        return reply

    def handle(self, code, body):
        return self.ask(code, body)[-8:]

    def call(self, name, *arguments):
        function = self.handle(GET_FUNCTION, sequence((TEXT, sized(name))))
        return self.handle(CALL, function + sequence(*arguments))

    def tensor(self, values):
        size = [(INTEGER, number(4 * len(values))), (INTEGER, number(64))]
        data = self.handle(ALLOCATE, sequence((DEVICE, CPU), *size, (DATA_TYPE, FLOAT32 + bytes(4))))
        tensor = data + CPU + struct.pack("<i", 1) + FLOAT32 + number(len(values)) + number(0)
        self.ask(COPY_TO, tensor + sized(array("f", values).tobytes()))
        return tensor


def check_saxpy_through(command, kernel_file):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        client, name = Client(server), (TEXT, sized(b"saxpy.so"))
        client.call(b"tvm.rpc.server.upload", name, (BYTES, sized(kernel_file.read_bytes())))
        module = (MODULE, client.call(b"tvm.rpc.server.load_module", name))
        wanted = [(TEXT, sized(b"main")), (INTEGER, number(0))]
        kernel = client.call(b"tvm.rpc.server.ModuleGetFunction", module, *wanted)
        tensors = [(TENSOR, client.tensor(values)) for values in ([1, 2], [10, 20], [0, 0])]
        client.ask(CALL, kernel + sequence((FLOAT, struct.pack("<d", 2)), *tensors))
        assert list(array("f", client.ask(COPY_FROM, tensors[2][1] + number(8)))) == [12, 24]
    assert server.returncode == 0
