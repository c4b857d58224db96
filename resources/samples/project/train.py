"""Trains the classifier on one GPU and prints its accuracy."""

import argparse
import os

import data
import model
import tensorflow as tf


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--batch-size", type=int, default=64)
    parser.add_argument("--learning-rate", type=float, default=0.01)
    parser.add_argument("--dropout", type=float, default=0.1)
    return parser.parse_args()


def evaluate(sess: tf.Session, correct: tf.Tensor, labels: tf.Tensor) -> float:
    right, seen = 0.0, 0
    while True:
        try:
            batch_right, batch_labels = sess.run([correct, labels])
        except tf.errors.OutOfRangeError:
            return right / seen
        right += batch_right
        seen += len(batch_labels)


def main() -> None:
    arguments = parse_arguments()
    os.environ.setdefault("CUDA_VISIBLE_DEVICES", "0")
    tf.set_random_seed(7)

    readings, labels = tf.data.make_one_shot_iterator(data.train_input(arguments.batch_size)).get_next()
    eval_readings, eval_labels = tf.data.make_one_shot_iterator(data.eval_input(arguments.batch_size)).get_next()

    with tf.device("/gpu:0"):
        logits = model.classify(readings, data.CLASSES, arguments.dropout)
        loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
        train_op = tf.train.AdamOptimizer(arguments.learning_rate).minimize(loss)
        correct = model.count_correct(model.classify(eval_readings, data.CLASSES, 0.0), eval_labels)

    config = tf.ConfigProto(allow_soft_placement=True)
    config.gpu_options.allow_growth = True
    with tf.Session(config=config) as sess:
        sess.run(tf.global_variables_initializer())
        for step in range(1, arguments.steps + 1):
            _, step_loss = sess.run([train_op, loss])
            if step % 100 == 0:
                print(f"step {step}: loss {step_loss:.4f}")
        print(f"accuracy {evaluate(sess, correct, eval_labels):.4f}")


if __name__ == "__main__":
    main()
