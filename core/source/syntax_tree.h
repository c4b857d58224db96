#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/source/source_text.h"
#include "core/source/text_edit.h"

namespace npuwb {

class SyntaxTree;

/// A named node, with tree-sitter's names for kinds and fields. On a null node, every method returns an empty result.
class Node {
public:
    Node() = default;
    Node(const SyntaxTree* tree, std::uint32_t index) : tree_(tree), index_(index) {}

    explicit operator bool() const { return tree_ != nullptr; }
    auto operator<=>(const Node&) const = default;
    /// Increases in the order of the text, parents first.
    std::uint32_t index() const { return index_; }
    const SyntaxTree* tree() const { return tree_; }

    std::string_view kind() const;
    bool is(std::string_view wanted) const { return kind() == wanted; }
    bool isAnyOf(std::initializer_list<std::string_view> kinds) const;
    /// The name of the parent's field that contains this node.
    std::string_view role() const;
    TextRange range() const;
    std::string_view text() const;
    bool contains(Node other) const;

    Node parent() const;
    Node firstChild() const;
    Node nextSibling() const;
    Node field(std::string_view name) const;
    std::vector<Node> children() const;
    /// The nearest ancestor of one of these kinds.
    Node enclosing(std::initializer_list<std::string_view> kinds) const;
    /// All nodes of a kind in its subtree, itself included.
    std::span<const Node> all(std::string_view wanted) const;

private:
    const SyntaxTree* tree_ = nullptr;
    std::uint32_t index_ = 0;
};

/// A parsed file, flattened for quick walks. Comments and punctuation are not nodes. The text must outlive it.
class SyntaxTree {
public:
    SyntaxTree(std::string_view text, SourceLanguage language);
    SyntaxTree(const SyntaxTree&) = delete;
    SyntaxTree& operator=(const SyntaxTree&) = delete;

    Node root() const { return {this, 0}; }
    const std::vector<TextRange>& comments() const { return comments_; }
    /// Where the first syntax error is. An empty result does not prove that the code is valid.
    std::optional<std::size_t> errorOffset() const { return errorOffset_; }

private:
    friend class Node;
    struct Record {
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
        std::uint32_t parent = 0;
        std::uint32_t afterSubtree = 0;
        std::uint16_t symbol = 0;
        std::uint16_t field = 0;
    };
    struct Grammar;

    void parse(std::string_view text);
    void fixSplats();

    std::string_view text_;
    const Grammar& grammar_;
    std::vector<Record> records_;
    std::vector<std::vector<Node>> nodesBySymbol_;
    std::vector<TextRange> comments_;
    std::optional<std::size_t> errorOffset_;
};

}  // namespace npuwb
