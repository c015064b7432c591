import { NOTICES } from "../src/api/notices.ts";

const ENGLISH = {
  // These stand in for the notices of a config that has none of its own.
  ...NOTICES,
  title: "Support",
  greeting: "Hello! How can we help?",
  open: "Open the chat",
  close: "Close the chat",
  unread: "{count} unread",
  message: "Message",
  placeholder: "Write a message…",
  send: "Send",
  stop: "Stop",
  attach: "Attach a file",
  remove: "Remove {name}",
  chats: "Earlier chats",
  noChats: "There are no earlier chats.",
  newChat: "New chat",
  back: "Back to the chat",
  you: "You",
  assistant: "Assistant",
  staff: "Staff",
  withAgent: "AI assistant",
  withStaff: "You are talking to {name}",
  working: "The assistant is working",
  repeats: "This has already been done.",
  allow: "May we go ahead with this?",
  confirm: "Confirm",
  decline: "Decline",
  sources: "Sources",
  helpful: "This helped",
  unhelpful: "This did not help",
  comment: "What was wrong? This is optional.",
  thanks: "Thank you for telling us.",
  unsent: "Not sent yet. We will keep trying.",
  unreachable: "The chat cannot be reached just now.",
  retry: "Try again",
  refused: "That could not be sent.",
  fileType: "Send a photo, a PDF or a text file.",
  fileSize: "That file is too large.",
  fileCount: "A message can have five files at most.",
};

export type Strings = typeof ENGLISH;

const CHINESE: Strings = {
  waiting: "还需要一点时间，回复会显示在这里。",
  closed: "现在没有客服在线，回复会显示在这里。",
  stopped: "抱歉，我没能完成就停止了。",
  failed: "抱歉，我没能完成这项请求。",
  daily: "我今天的额度已用完，明天可以继续回答。",
  inbox: "人工客服会在这里回复您。",
  title: "在线客服",
  greeting: "您好！有什么可以帮您？",
  open: "打开对话",
  close: "关闭对话",
  unread: "{count} 条未读消息",
  message: "消息",
  placeholder: "请输入消息…",
  send: "发送",
  stop: "停止",
  attach: "添加文件",
  remove: "移除 {name}",
  chats: "历史对话",
  noChats: "暂无历史对话。",
  newChat: "新对话",
  back: "返回对话",
  you: "我",
  assistant: "智能助手",
  staff: "人工客服",
  withAgent: "AI 智能助手",
  withStaff: "{name} 正在为您服务",
  working: "智能助手正在处理",
  repeats: "此操作已执行过。",
  allow: "是否继续执行此操作？",
  confirm: "确认",
  decline: "取消",
  sources: "来源",
  helpful: "有帮助",
  unhelpful: "没有帮助",
  comment: "哪里有问题？（选填）",
  thanks: "感谢您的反馈。",
  unsent: "尚未发送，正在重试。",
  unreachable: "暂时无法连接客服。",
  retry: "重试",
  refused: "消息发送失败。",
  fileType: "请发送图片、PDF 或文本文件。",
  fileSize: "文件太大。",
  fileCount: "每条消息最多可添加五个文件。",
};

export const stringsFor = (language: string): Strings =>
  /^zh/i.test(language) ? CHINESE : ENGLISH;

/** Puts a value in a string's one gap, such as `{name}`. */
export const fill = (text: string, value: string | number): string =>
  text.replace(/\{\w+\}/, () => String(value));

/** Puts Troika's own notices into the widget's words. A tenant's own stay as they are. */
export const translated = (notice: string, strings: Strings): string =>
  Object.entries(NOTICES).reduce(
    (text, [key, usual]) => text.replace(usual, () => strings[key as keyof typeof NOTICES]),
    notice,
  );
