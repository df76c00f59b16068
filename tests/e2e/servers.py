"""A real Kafka broker, schema registry and S3 server, and independent clients of them."""

import contextlib
import fcntl
import functools
import json
import os
import signal
import socket
import subprocess
import urllib.request
import uuid
from pathlib import Path

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from confluent_kafka import Consumer, KafkaError, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic
from harness import PATIENCE_S, ROOT, make_certificates, need, wait_for

SCRIPTS = ROOT / "examples/kafka"
# Each test has a cache folder of its own, and the servers must not be fetched into that.
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "swell")
ENVIRONMENT = {"SWELL_SERVERS": str(CACHE), "KAFKA_JVM": "-XX:TieredStopAtLevel=1"}
USER, PASSWORD = "ann", "correct-horse-battery"


def free_ports(count):
    """In a row, and below those that the kernel hands out, so they stay free through a restart.

    So is each of them plus 10,000.
    """
    while True:
        first = 10_000 + uuid.uuid4().int % 10_000
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            for port in (first + i + far for i in range(count) for far in (0, 10_000)):
                stack.enter_context(socket.socket()).bind(("127.0.0.1", port))
            return first


def start_server(folder, *words, **environment):
    need(*(["micromamba"] if words[0].name == "s3-server" else ["java", "mvn"]))
    with (folder / "output").open("w") as output:
        process = subprocess.Popen(
            words,
            env=os.environ | ENVIRONMENT | environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    (folder / "server.pid").write_text(str(process.pid))
    return process


def end_servers(folder):
    for file in folder.glob("*/server.pid"):
        with contextlib.suppress(ProcessLookupError):
            os.kill(int(file.read_text()), signal.SIGKILL)
        file.unlink()


class Server:
    """It lives in a folder, where any worker of the tests finds it."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)
        with (folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / "port").exists():
                self.port = free_ports(4)
                self.start()
                (folder / "port").write_text(str(self.port))
            self.port = int((folder / "port").read_text())

    def wait_until(self, is_ready):
        def look():
            assert self.process.poll() is None, (self.folder / "output").read_text()
            with contextlib.suppress(OSError, KafkaException, BotoCoreError, ClientError):
                return is_ready()

        wait_for(look)

    def kill(self):
        self.process.kill()
        self.process.wait()
        (self.folder / "server.pid").unlink()


class Registry(Server):
    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/apis/ccompat/v6"

    def start(self):
        self.process = start_server(self.folder, SCRIPTS / "registry", str(self.port))
        self.wait_until(lambda: self.call("/subjects") == [])

    def call(self, path, body=None, method=None):
        data = body and json.dumps(body).encode()
        headers = {"Content-Type": "application/vnd.schemaregistry.v1+json"}
        request = urllib.request.Request(self.url + path, data, headers, method=method)
        with urllib.request.urlopen(request, timeout=PATIENCE_S) as answer:
            return json.load(answer)

    def add(self, subject, schema, **more):
        body = {"schema": json.dumps(schema), **more}
        return self.call(f"/subjects/{subject}/versions", body)["id"]


class S3(Server):
    @property
    def environment(self):
        return {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "testsecret",
        }

    @functools.cached_property
    def client(self):
        keys = {name.lower(): value for name, value in self.environment.items()}
        endpoint = keys.pop("aws_endpoint_url")
        once = Config(retries={"total_max_attempts": 1})
        return boto3.client("s3", "us-east-1", endpoint_url=endpoint, config=once, **keys)

    def start(self):
        def is_ready():
            if not self.client.list_buckets()["Buckets"]:
                self.client.create_bucket(Bucket="tests")
            return self.client.put_object(Bucket="tests", Key="ready", Body=b"x" * 4096)

        words = (ROOT / "tests/e2e/s3-server", self.folder / "data", str(self.port))
        self.process = start_server(self.folder, *words)
        self.wait_until(is_ready)


class Prefix:
    """A test's own part of the one bucket."""

    def __init__(self, server):
        self.client, self.key = server.client, uuid.uuid4().hex[:12]
        self.url = f"s3://tests/{self.key}"

    def put(self, name, content):
        self.client.put_object(Bucket="tests", Key=f"{self.key}/{name}", Body=content)

    def get(self, name):
        return self.client.get_object(Bucket="tests", Key=f"{self.key}/{name}")["Body"].read()

    def names(self):
        pages = self.client.get_paginator("list_objects_v2")
        found = pages.paginate(Bucket="tests", Prefix=f"{self.key}/").search("Contents[].Key")
        return [key.partition("/")[2] for key in found if key and not key.endswith("/")]


class Broker(Server):
    """Its ports are for plain text, the controller, TLS with certificates, and SASL within TLS."""

    @property
    def address(self):
        return f"127.0.0.1:{self.port}"

    def start(self):
        settings = self.folder / "settings"
        if not settings.exists():
            settings.write_text(self.secure_listeners())
        words = (SCRIPTS / "broker", self.folder / "data", str(self.port))
        self.process = start_server(self.folder, *words, KAFKA_SETTINGS=str(settings))
        self.wait_until(lambda: "Kafka Server started" in (self.folder / "output").read_text())

    def secure_listeners(self):
        tls = make_certificates(self.folder)
        both = self.folder / "both.pem"
        both.write_text("".join((self.folder / tls[x]).read_text() for x in ("key", "certificate")))
        names = ("PLAINTEXT", "CONTROLLER", "SSL", "SASL_SSL")
        listeners = [f"{name}://127.0.0.1:{self.port + i}" for i, name in enumerate(names)]
        modules = "org.apache.kafka.common.security"
        return f"""
listeners={",".join(listeners)}
advertised.listeners={",".join(listeners)}
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL
ssl.keystore.type=PEM
ssl.keystore.location={both}
ssl.truststore.type=PEM
ssl.truststore.location={self.folder / tls["ca"]}
listener.name.ssl.ssl.client.auth=required
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512
listener.name.sasl_ssl.plain.sasl.jaas.config=\
{modules}.plain.PlainLoginModule required user_{USER}="{PASSWORD}";
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config={modules}.scram.ScramLoginModule required;
log.cleaner.backoff.ms=200
"""

    def settings(self, **more):
        return {"bootstrap.servers": self.address, "log_level": 0} | {
            name.replace("_", "."): value for name, value in more.items()
        }

    def admin(self, call):
        """The result of an AdminClient's call that gives one future."""
        client = AdminClient(self.settings())
        futures = call(client)
        [future] = futures.values() if isinstance(futures, dict) else [futures]
        return future.result(PATIENCE_S)

    def topic(self, partitions=1, name=None, **config):
        name = name or f"t{uuid.uuid4().hex[:12]}"
        config = {key.replace("_", "."): value for key, value in config.items()}
        self.admin(lambda admin: admin.create_topics([NewTopic(name, partitions, config=config)]))
        return Topic(self, name).ready(partitions)

    def offsets_of(self, group, topic):
        with contextlib.closing(Consumer(self.settings(group_id=group))) as consumer:
            found = consumer.committed(topic.partitions(), PATIENCE_S)
            return [each.offset for each in found]


class Topic:
    def __init__(self, broker, name):
        self.broker, self.name = broker, name
        self.producer = Producer(broker.settings(linger_ms=1, enable_idempotence=True))

    def ready(self, partitions):
        def is_led():
            found = self.producer.list_topics(timeout=PATIENCE_S).topics.get(self.name)
            return found and sum(p.leader > 0 for p in found.partitions.values()) == partitions

        wait_for(is_led)
        self.count = partitions
        return self

    def partitions(self, offset=-1001):
        return [TopicPartition(self.name, number, offset) for number in range(self.count)]

    def part(self, **keys):
        """As a source or a sink."""
        return {"type": "kafka", "brokers": self.broker.address, "topic": self.name, **keys}

    def options(self):
        return f"type = 'kafka', brokers = '{self.broker.address}', topic = '{self.name}'"

    def send(self, *values, partition=0, wait=True, **more):
        for value in values:
            payload = json.dumps(value) if isinstance(value, dict) else value
            self.producer.produce(self.name, payload, partition=partition, **more)
        assert not wait or self.producer.flush(PATIENCE_S) == 0

    def messages(self):
        """All that have been committed."""
        settings = self.broker.settings(
            group_id="reader",
            enable_auto_commit=False,
            enable_partition_eof=True,
            fetch_wait_max_ms=10,
            isolation_level="read_committed",
        )
        messages, ended = [], set()
        with contextlib.closing(Consumer(settings)) as consumer:
            consumer.assign(self.partitions(-2))
            while len(ended) < self.count:
                message = consumer.poll(PATIENCE_S)
                if not message.error():
                    messages.append(message)
                elif message.error().code() == KafkaError._PARTITION_EOF:
                    ended.add(message.partition())
        return messages

    def rows(self):
        return [json.loads(message.value()) for message in self.messages()]
