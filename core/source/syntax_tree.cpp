#include "core/source/syntax_tree.h"

#include <tree_sitter/api.h>

#include <memory>
#include <unordered_map>

#include "core/base/strings.h"
#include "core/source/python_brackets.h"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" const TSLanguage* tree_sitter_python();
extern "C" const TSLanguage* tree_sitter_cpp();
// NOLINTEND(readability-identifier-naming)

namespace npuwb {

struct SyntaxTree::Grammar {
    explicit Grammar(const TSLanguage* parsed) : language(parsed), fields(1) {
        for (std::uint32_t id = 0; id < ts_language_symbol_count(language); ++id) {
            const auto symbol = static_cast<TSSymbol>(id);
            kinds.emplace_back(ts_language_symbol_name(language, symbol));
            const bool isNamed = ts_language_symbol_type(language, symbol) == TSSymbolTypeRegular;
            canonical.push_back(isNamed ? symbols.try_emplace(kinds.back(), symbol).first->second : symbol);
        }
        for (std::uint32_t id = 1; id <= ts_language_field_count(language); ++id) {
            fields.emplace_back(ts_language_field_name_for_id(language, static_cast<TSFieldId>(id)));
        }
    }

    static const Grammar& of(SourceLanguage language) {
        if (language == SourceLanguage::Cpp) {
            static const Grammar cpp(tree_sitter_cpp());
            return cpp;
        }
        static const Grammar python(tree_sitter_python());
        return python;
    }

    const TSLanguage* language;
    std::vector<std::string_view> kinds;
    std::vector<std::string_view> fields;
    /// Several symbols can share a name.
    std::vector<std::uint16_t> canonical;
    std::unordered_map<std::string_view, std::uint16_t> symbols;
};

namespace {

std::size_t firstError(TSNode node) {
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    while (ts_node_symbol(node) != static_cast<TSSymbol>(-1) && ts_tree_cursor_goto_first_child(&cursor)) {
        while (!ts_node_has_error(ts_tree_cursor_current_node(&cursor)) && ts_tree_cursor_goto_next_sibling(&cursor)) {
        }
        node = ts_tree_cursor_current_node(&cursor);
    }
    ts_tree_cursor_delete(&cursor);
    return ts_node_start_byte(node);
}

}  // namespace

SyntaxTree::SyntaxTree(std::string_view text, SourceLanguage language) : text_(text), grammar_(Grammar::of(language)) {
    // The parser gets a copy with the same offsets, since it does not take a lone CR for a line end.
    std::string parsed(text);
    for (std::size_t i = parsed.find('\r'); i != std::string::npos; i = parsed.find('\r', i + 1)) {
        parsed[i] = parsed[i + 1] == '\n' ? '\r' : '\n';
    }
    parse(parsed);
    if (language == SourceLanguage::Python && errorOffset_) {
        // The grammar also rejects valid continuation lines that are indented less than their block.
        const JoinedLines joined = joinBracketedLines(parsed);
        if (joined.errorOffset) {
            errorOffset_ = joined.errorOffset;
        } else {
            parse(joined.text);
            comments_ = joined.comments;
        }
    }
    if (language == SourceLanguage::Python) {
        fixSplats();
    }
    nodesBySymbol_.resize(grammar_.kinds.size());
    for (std::uint32_t index = 0; index < records_.size(); ++index) {
        nodesBySymbol_[records_[index].symbol].emplace_back(this, index);
    }
}

void SyntaxTree::parse(std::string_view text) {
    constexpr std::uint64_t mostMicroseconds = 30'000'000;
    const std::unique_ptr<TSParser, decltype(&ts_parser_delete)> parser(ts_parser_new(), ts_parser_delete);
    if (!ts_parser_set_language(parser.get(), grammar_.language)) {
        throw std::logic_error("the tree-sitter runtime is too old for its grammar");
    }
    ts_parser_set_timeout_micros(parser.get(), mostMicroseconds);
    const std::unique_ptr<TSTree, decltype(&ts_tree_delete)> tree(
        ts_parser_parse_string(parser.get(), nullptr, text.data(), static_cast<std::uint32_t>(text.size())),
        ts_tree_delete);
    records_ = {{.end = static_cast<std::uint32_t>(text.size()), .afterSubtree = 1}};
    comments_.clear();
    errorOffset_ = 0;
    if (!tree) {
        return;
    }
    const TSNode root = ts_tree_root_node(tree.get());
    errorOffset_ = ts_node_has_error(root) ? std::optional(firstError(root)) : std::nullopt;

    records_.clear();
    TSTreeCursor cursor = ts_tree_cursor_new(root);
    std::vector<std::uint32_t> open;
    for (bool done = false; !done;) {
        const TSNode node = ts_tree_cursor_current_node(&cursor);
        const TSSymbol symbol =
            ts_node_symbol(node) < grammar_.kinds.size() ? grammar_.canonical[ts_node_symbol(node)] : 0;
        if (grammar_.kinds[symbol] == "comment") {
            comments_.push_back({ts_node_start_byte(node), ts_node_end_byte(node)});
        } else if (ts_node_is_named(node) && grammar_.kinds[symbol] != "line_continuation") {
            const auto index = static_cast<std::uint32_t>(records_.size());
            records_.push_back({ts_node_start_byte(node), ts_node_end_byte(node), open.empty() ? 0 : open.back(),
                                index + 1, symbol, ts_tree_cursor_current_field_id(&cursor)});
            if (ts_tree_cursor_goto_first_child(&cursor)) {
                open.push_back(index);
                continue;
            }
        }
        while (!done && !ts_tree_cursor_goto_next_sibling(&cursor)) {
            done = !ts_tree_cursor_goto_parent(&cursor);
            if (!done) {
                records_[open.back()].afterSubtree = static_cast<std::uint32_t>(records_.size());
                open.pop_back();
            }
        }
    }
    ts_tree_cursor_delete(&cursor);
}

/// In `[*tf.range(x)]` the grammar wrongly binds the star to `tf`. This function moves the star outside all nodes.
void SyntaxTree::fixSplats() {
    const std::uint16_t splat = grammar_.symbols.at("list_splat");
    for (std::uint32_t index = 0; index + 1 < records_.size(); ++index) {
        if (records_[index].symbol != splat || !isAnyOf(Node(this, index).role(), {"object", "function"})) {
            continue;
        }
        const std::uint32_t star = records_[index].begin;
        records_[index].symbol = grammar_.symbols.at("parenthesized_expression");
        for (Node node(this, index);
             node.range().begin == star && node.isAnyOf({"parenthesized_expression", "attribute", "call", "subscript"});
             node = node.parent()) {
            records_[node.index()].begin = records_[index + 1].begin;
        }
    }
}

std::string_view Node::kind() const {
    return tree_ == nullptr ? "" : tree_->grammar_.kinds[tree_->records_[index_].symbol];
}

bool Node::isAnyOf(std::initializer_list<std::string_view> kinds) const {
    return npuwb::isAnyOf(kind(), kinds);
}

std::string_view Node::role() const {
    return tree_ == nullptr ? "" : tree_->grammar_.fields[tree_->records_[index_].field];
}

TextRange Node::range() const {
    return tree_ == nullptr ? TextRange() : TextRange{tree_->records_[index_].begin, tree_->records_[index_].end};
}

std::string_view Node::text() const {
    return tree_ == nullptr ? "" : tree_->text_.substr(range().begin, range().end - range().begin);
}

bool Node::contains(Node other) const {
    return *this && tree_ == other.tree_ && index_ <= other.index_ &&
           other.index_ < tree_->records_[index_].afterSubtree;
}

Node Node::parent() const {
    return tree_ == nullptr || index_ == 0 ? Node() : Node(tree_, tree_->records_[index_].parent);
}

Node Node::firstChild() const {
    return contains({tree_, index_ + 1}) ? Node(tree_, index_ + 1) : Node();
}

Node Node::nextSibling() const {
    const Node next = tree_ == nullptr ? Node() : Node(tree_, tree_->records_[index_].afterSubtree);
    return parent().contains(next) ? next : Node();
}

Node Node::field(std::string_view name) const {
    Node child = firstChild();
    while (child && child.role() != name) {
        child = child.nextSibling();
    }
    return child;
}

std::vector<Node> Node::children() const {
    std::vector<Node> nodes;
    for (Node child = firstChild(); child; child = child.nextSibling()) {
        nodes.push_back(child);
    }
    return nodes;
}

Node Node::enclosing(std::initializer_list<std::string_view> kinds) const {
    Node ancestor = parent();
    while (ancestor && !ancestor.isAnyOf(kinds)) {
        ancestor = ancestor.parent();
    }
    return ancestor;
}

std::span<const Node> Node::all(std::string_view wanted) const {
    if (tree_ == nullptr) {
        return {};
    }
    const std::vector<Node>& nodes = tree_->nodesBySymbol_[tree_->grammar_.symbols.at(wanted)];
    return {std::ranges::lower_bound(nodes, index_, {}, &Node::index),
            std::ranges::lower_bound(nodes, tree_->records_[index_].afterSubtree, {}, &Node::index)};
}

}  // namespace npuwb
