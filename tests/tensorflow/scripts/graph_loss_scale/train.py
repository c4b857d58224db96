"""Fixed and dynamic loss scales, in a script without a main guard."""

import json

import tensorflow as tf

results = {}
scales = {
    "fixed": tf.train.experimental.FixedLossScale(loss_scale_value=128),
    "dynamic": tf.train.experimental.DynamicLossScale(64, 2, multiplier=4),
}
for name in scales:
    weight = tf.get_variable(name, initializer=3.0, use_resource=True)
    inner = tf.train.GradientDescentOptimizer(0.1)
    optimizer = tf.train.experimental.MixedPrecisionLossScaleOptimizer(inner, loss_scale=scales[name])
    step = optimizer.minimize(tf.square(weight), var_list=[weight])
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for _ in range(5):
            session.run(step)
        results[name] = [float(session.run(weight))]
print(json.dumps(results))
