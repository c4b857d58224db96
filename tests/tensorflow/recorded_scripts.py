"""Scripts that run a model, one for each function. Usage: recorded_scripts.py FUNCTION.

What a function returns is saved as expected.npy: the first output of the calls that should be taken.
"""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import tensorflow as tf

v1, layers = tf.compat.v1, tf.keras.layers
X = np.random.RandomState(0).rand(10, 4).astype("float32")


def dense(name="net", units=3):
    model = tf.keras.Sequential([layers.Dense(units, name="scores", input_shape=[4])], name=name)
    model.compile("sgd", "mse")
    return model


def batches():
    return (X[start : start + 4] for start in range(0, 10, 4))


def after_training():
    model = dense()
    model.predict(X)
    model.fit(X, X[:, :3], verbose=0)
    result = model.predict(X, batch_size=4)
    model.fit(X, X[:, :3], verbose=0)
    return result


def every_source():
    class Rows(tf.keras.utils.Sequence):
        def __len__(self):
            return 2

        def __getitem__(self, index):
            return X[5 * index : 5 * index + 5]

    model = dense()
    results = [model.predict_generator(batches(), steps=3), model.predict_generator(Rows()), model.predict_on_batch(X)]
    return np.concatenate([*results, model.predict(tf.data.Dataset.from_tensor_slices(X).batch(5), steps=2)])


def dictionaries():
    a, b = tf.keras.Input([4], name="a"), tf.keras.Input([4], name="b")
    model = tf.keras.Model({"a": a, "b": b}, {"gap": layers.Dense(2)(a - b), "sum": a + b})
    return model.predict(tf.data.Dataset.from_tensor_slices(({"b": X, "a": 3 * X}, X)).batch(4))["gap"]


def ragged():
    ids = tf.keras.Input([None], dtype="int32", ragged=True)
    model = tf.keras.Model(ids, layers.Dense(2)(tf.reduce_sum(layers.Embedding(9, 4)(ids), 1)))
    return np.concatenate([model(tf.ragged.constant(rows)) for rows in ([[1, 2], [3]], [[4], [5, 6, 7], [8]])])


def text():
    words = tf.keras.Input([], dtype="string")
    model = tf.keras.Model(words, layers.Embedding(9, 4)(tf.strings.to_hash_bucket_fast(words, 9)))
    return model.predict(np.array(["a", "精度", "bc"]))


def lengths_in_one_buffer():
    model = tf.keras.Sequential([layers.Conv1D(2, 2), layers.GlobalMaxPool1D()])
    buffer, results = np.zeros([1, 10, 4], "float32"), []
    for length in (3, 10, 6):
        buffer[0] = X * length
        results.append(model(buffer[:, :length]))
    return np.concatenate(results)


def fixed_sizes():
    class Mean(tf.keras.Model):
        def call(self, x):
            return tf.reduce_sum(x, 0) / x.shape[0]

    model = Mean()
    return np.concatenate([model(batch) for batch in batches()][:2])


def in_a_function():
    model = dense()
    inner = tf.function(lambda x: model(x, training=False))

    @tf.function
    def train(x):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(model(x))
        model.optimizer.minimize(loss, model.variables, tape=tape)
        return loss

    @tf.function
    def serve(x, scale):
        return tf.nn.softmax(inner(x) * scale, name="shares")

    train(X)
    return np.concatenate([serve(batch, scale=2.0) for batch in batches()])


def two_models():
    small, large = dense("small", 2), dense("large", 5)
    result = large(X)
    small(X)
    return result


def two_checkpoints():
    model = dense()
    model(tf.zeros([1, 4], tf.int32))
    for name in "ab":
        dense().save_weights(name + ".h5")
        model.load_weights(name + ".h5")
        result = model(X)
    return result


def recurrent_in_threads():
    model = tf.keras.Sequential([layers.Embedding(9, 4, mask_zero=True), layers.LSTM(3), layers.BatchNormalization()])
    ids = (X * 9).astype("int64")
    with ThreadPoolExecutor(2) as pool:
        return np.concatenate([model.predict(ids), *pool.map(model.predict, [ids, ids])])


def decides_in_python():
    class Counting(tf.keras.Model):
        calls = 0

        def call(self, x):
            self.calls += 1
            return x * self.calls

    Counting()(X)


def random():
    tf.keras.Sequential([layers.Dense(9), layers.Lambda(lambda x: tf.nn.dropout(x, 0.5))])(X)


def only_training():
    dense()(X, training=True)


def exits():
    np.save("expected.npy", dense()(X))
    sys.exit()


def fails():
    dense()(X)
    sys.exit(3)


def imports_adapter():
    dense()(X)
    __import__("npu_device")


def graph_model(x, use_resource=False):
    with v1.variable_scope("head", use_resource=use_resource):
        return tf.matmul(x, v1.get_variable("kernel", [4, 3]), name="scores")


def fed_session():
    with tf.Graph().as_default(), v1.Session() as session:
        x, scale = v1.placeholder(tf.float32, [None, 4], "x"), v1.placeholder_with_default(1.0, [], "scale")
        y = graph_model(x * scale)
        loss = tf.reduce_sum(y * y)
        step = v1.train.GradientDescentOptimizer(0.01).minimize(loss)
        session.run(v1.global_variables_initializer())
        y.eval({x: X})
        session.run([step, loss], {x: X})
        session.run(v1.trainable_variables())
        results = [session.run("head/scores:0", {"x:0": batch.tolist()}) for batch in batches()]
        session.run(step, {x: X})
    return np.concatenate(results)


def iterator_session():
    with tf.Graph().as_default():
        data = tf.data.Dataset.from_tensor_slices((X, X)).shuffle(10).batch(4)
        x, _labels = v1.data.make_one_shot_iterator(data).get_next()
        y = graph_model(v1.py_func(lambda rows: rows**2, [x], tf.float32) + x, use_resource=True)
        results = []
        with v1.train.MonitoredTrainingSession() as session:
            while not session.should_stop():
                results.append(session.run({"y": y})["y"])
    return np.concatenate(results)


def loop_and_condition():
    with tf.Graph().as_default(), v1.Session() as session:
        x, training = v1.placeholder(tf.float32, [None, 4]), v1.placeholder(tf.bool, [])
        kernel = v1.get_variable("kernel", [4, 4])
        _, y = tf.while_loop(lambda step, _: step < 3, lambda step, h: (step + 1, tf.tanh(h @ kernel)), (0, x))
        y = v1.layers.batch_normalization(y, training=training)
        session.run(v1.global_variables_initializer())
        return session.run(y, {x: X, training: False})


def python_inside():
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [None, 4])
        y = v1.py_func(lambda rows: rows**2, [graph_model(x)], tf.float32)
        session.run(v1.global_variables_initializer())
        session.run(y, {x: X})


def estimator():
    def model_fn(features, mode):
        y = graph_model(features["x"])
        loss = tf.reduce_sum(y * y)
        step = v1.train.GradientDescentOptimizer(0.01).minimize(loss, v1.train.get_global_step())
        return tf.estimator.EstimatorSpec(mode, {"a": y, "name": tf.as_string(y)}, loss, step)

    def rows(part):
        return lambda: tf.data.Dataset.from_tensor_slices({"x": part}).batch(4)

    model = tf.estimator.Estimator(model_fn, "model")
    model.train(rows(X))
    return np.stack([row["a"] for part in (X, 2 * X[:3]) for row in model.predict(rows(part))])


if __name__ == "__main__":
    np.save("expected.npy", globals()[sys.argv[1]]())
