"""What a header's words suggest. They are one witness of a column's role, and never the only one.

Each pattern matches whole words of a header in lower case, as `Guess.words` gives them.
"""

import re

RESULT = (
    r"yields?|conv(ersions?)?|sel(ect(ivit(y|ies))?)?|tof|ton|sty|turnover|activity|productivity"
    r"|efficienc(y|ies)|farad(a|a?ic)|aq[ye]|pce|overpotential|tafel|t\d0|light off|onset"
    r"|half (wave|life)|fom|merit|score|performance|removal|removed|degradation|degraded"
    r"|deactivation|evolution|evolved|produc(ed|tion)|formed|adsorbed|uptake|recovery|retention"
    r"|outputs?|outlet|effluent|leaving|results?|response|outcome|objective|target|residual"
    r"|predict(ed|ions?)|pred|balance|rate constant|k (app|obs)|kapp|kobs|activation energy"
    r"|capacitance|photocurrent|coke|^[xsy] (co[2x]?|ch4|c\d\w*|nox?|[hno]2o?|nh3|meoh)"
)
"""Words that nearly always name something that a test gave."""

MAYBE_RESULT = (
    r"capacity|stability|durability|lifetime|resist(ance|ivity)|conductivity|transmittance"
    r"|absorbance|avt|vlt|enthalpy|entropy|heat of|equilibrium|plateau|(delta |d)[hsg]|eta"
    r"|strength|elongation|hardness|modulus|toughness|loss|formation|products?|peak|final|out"
    r"|remaining|after|limiting|purity|barrier|observed|measured|q ?(e|t|m|max)|^c ?[eft]$"
)
"""Words that name a result more often than not."""

AFTERWARDS = r"final|out|outlet|effluent|leaving|remaining|equilibrium|peak|onset|light off|spent"
"""Words that make a result of what is otherwise set: a final concentration."""

SPREAD = r"err(or)?|std|sd|stdev|uncertainty|deviation|r2|rmse"

PROPERTY = (
    r"s? ?bet|ssa|surface area|(micro|meso|macro)?pore|porosity|crystall\w+|dispersion|thickness"
    r"|size|diameter|radius|radii|band ?gap|roughness|acidity|basicity|(?<!current )(?<!power )"
    r"(?<!energy )density|electronegativity|affinity|ioni[sz]ation|work function|d band|homo|lumo"
    r"|atomic \w+|valence|lattice|(molar|molecular) (mass|weight)|mw|melting|boiling|coordination"
    r"|raman|xps|xr[df]|icp|ed[sx]|ash|moisture|volatile|fixed carbon|structure|phase"
    r"|morphology|magpie\w*"
)
"""Of the material: measured or computed, but known before it was tested."""

RECIPE = (
    r"load(ing)?|calcin\w*|calc|supports?\d?|promot[eo]r\d?|precursors?|synth\w*|prep\w*|dop\w+"
    r"|metals?\d?|content|anneal\w*|reduction|drying|ag(e?ing)|deposition|method|(co)?catalysts?"
    r"|additives?|pyrolysis|hydrothermal|sinter\w*|milling|(pre)?treatment|impregnation|ligand"
    r"|composition|elements?\d?|cation|anion|materials?|alloy|ramp|heating|cooling|rising"
)

CONDITION = (
    r"temp\w*|^t$|^p$|pressure|time|tos|duration|[gwl]hsv|velocity|flow\w*|feed\w*|ph|ratio"
    r"|conc\w*|mass|weight|amount|dos(e|age)|volume|intensity|wavelength|inlet|initial|cycles?"
    r"|speed|stirring|scan|sweep|applied|solvent|electrolyte|humidity|light|lamp|^c ?[0i]$"
)

KNOWN_BEFORE = f"{RECIPE}|{CONDITION}|{PROPERTY}"

ANY_AMOUNT = (
    r"ratio|conc\w*|content|mass|weight|amount|volume|flow\w*|intensity|density|deposition"
    r"|reduction|size|phase|composition|catalysts?|metals?|materials?"
)
"""Of those words, the ones that are also said of products and of spent catalysts."""

OF_A_RUN = r"temp\w*|^t$|pressure|time|tos|[gwl]hsv|flow\w*|ph|dos(e|age)|current density"

MAYBE_CONDITION = r"potential|voltage|current|power|frequency"
"""One of these is set, and then another is measured."""

PAPER = (
    r"refs?|references?|papers?|articles?|citation|publications?|study|literature|authors?|title"
    r"|^(data )?source$|pub id|doi|url|link"
)
ABOUT_PAPER = (
    r"year|journal|publisher|published|country|affiliation|institut\w+|university|cit(ed|ations)"
    r"|impact factor|keywords?|abstract|pages?|issn"
)
NOTE = (
    r"(notes?|comments?|remarks?)\d?|operator|user\w*|description|file\w*|date|timestamp|warning"
    r"|flag(ged)?|outlier|irregular|verified|checked|status|data ?(set|base)"
)

_THINGS = (
    r"sample|specimen|run|exp|expt|experiment|entry|item|row|record|trial|test|data|serial|batch"
    r"|point|case|cat|catalyst|material|compound|s|sl|sr"
)
LABEL = (
    rf"^(({_THINGS}|total) )?(no|nr|num|number|index|idx|label|name|order)\b( of ({_THINGS}))?$"
    r"|^(sample|specimen|run|exp|experiment|entry|item|row|record|trial|test|data|batch|set|group"
    r"|repeat|reps?|replicate|iteration|round|fold|split|cluster)$|^column [a-z]+$|^unnamed"
    r"|(?<!raman )id(?! ig)|uu?id|cas|(code|identifier|cluster|split|fold)$|^total no of \w+$"
)
"""A name or a number that only tells rows apart."""

MATERIAL = (
    r"(photo|electro)?(catalyst|material|composition|compound|alloy|sorbent|adsorbent|sample"
    r"|specimen|batch|set|name)s?( composition| formula| type)?( id| name| no| number| code)?"
)
FORMULA = "formula|composition|alloy|compound|material|perovskite|oxide"

_CHINESE = dict(
    entry.split(":")
    for entry in """温度:temperature 压力:pressure 压强:pressure 时间:time 浓度:concentration
    流量:flow 流速:flow 空速:space_velocity 质量:mass 体积:volume 含量:content 用量:amount
    负载量:loading 比例:ratio 比:ratio 速率:rate 速度:speed 电压:voltage 电位:potential
    电流:current 密度:density 功率:power 波长:wavelength 光强:light_intensity 初始:initial
    最终:final 入口:inlet 出口:outlet 进料:feed 反应:reaction 焙烧:calcination 煅烧:calcination
    还原:reduction 热解:pyrolysis 干燥:drying 升温:heating 制备:preparation 合成:synthesis
    方法:method 催化剂:catalyst 载体:support 助剂:promoter 添加剂:additive 前驱体:precursor
    溶剂:solvent 金属:metal 元素:element 材料:material 合金:alloy 组成:composition
    组合:composition 成分:composition 化学式:formula 类型:type 种类:type 比表面积:surface_area
    孔容:pore_volume 孔径:pore_size 粒径:particle_size 厚度:thickness 带隙:band_gap
    转化率:conversion 选择性:selectivity 收率:yield 产率:yield 产量:yield 效率:efficiency
    活性:activity 去除率:removal 降解率:degradation 吸附量:uptake 容量:capacity
    过电位:overpotential 稳定性:stability 强度:strength 硬度:hardness 产物:product 生成物:product
    误差:error 其他:other 总:total 样品:sample 实验:experiment 名称:name 编号:id 序号:no
    备注:note 日期:date 年份:year 期刊:journal 作者:author 标题:title 参考文献:reference
    文献:reference 来源:source 甲烷:methane 甲醇:methanol 乙醇:ethanol 乙烯:ethylene
    丙烯:propylene 烯烃:olefin 氢气:hydrogen 氧气:oxygen 的:_""".split()  # noqa: SIM905
)
_CHINESE_TERM = re.compile("|".join(sorted(_CHINESE, key=len, reverse=True)))


def in_english(text: str) -> str:
    """`text` with the field's usual Chinese terms translated."""
    return _CHINESE_TERM.sub(lambda term: f" {_CHINESE[term[0]]} ", text)
